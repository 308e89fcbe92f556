// Records as CSV and as JSON, in the forms that an import reads back unchanged.
import { stringify } from "csv-stringify/sync";
import type { Field } from "../../../settings/spec/domain.ts";
import { isTitledAsAutomatic } from "./columns.ts";
import { escapeText } from "./formulas.ts";

/** The values of a record, by the position of the column. An absent one is undefined. */
export type Values = unknown[];

export interface Format {
  start: string;
  /** The text for the next records. */
  page(records: Values[], isFirst: boolean): string;
  end(count: number): string;
}

/** An import trims a cell that is not quoted, and some spreadsheets split one at ; or a tab. */
const NEEDS_QUOTES = /^\s|\s$|[;\t\r\n]/;

function toCell(value: unknown, column: Field | undefined): string {
  if (value === undefined) return "";
  if (typeof value !== "string") return JSON.stringify(value);
  return column?.type === "decimal" ? value : escapeText(value);
}

/** A null tells an import that the field is empty, where it would otherwise get a value. */
function jsonWriter(columns: Field[]): (values: Values) => string {
  const ifAbsent = columns.map((field) => {
    const hasInitialValue = field.schema.default !== undefined || field.fill !== undefined;
    return hasInitialValue || isTitledAsAutomatic(field) ? null : undefined;
  });
  return (values) => {
    const members = columns.map(({ name }, at) => [name, values[at] ?? ifAbsent[at]]);
    return JSON.stringify(Object.fromEntries(members));
  };
}

export function csvFormat(columns: Field[]): Format {
  const toRows = (rows: string[][]): string => stringify(rows, { quoted_match: NEEDS_QUOTES });
  const toCells = (values: Values): string[] =>
    values.map((value, position) => toCell(value, columns[position]));
  return {
    start: toRows([columns.map(({ name }) => name)]),
    page: (records) => toRows(records.map(toCells)),
    end: () => "",
  };
}

export function jsonLinesFormat(columns: Field[]): Format {
  const toJson = jsonWriter(columns);
  return {
    start: "",
    page: (records) => records.map((values) => `${toJson(values)}\n`).join(""),
    end: () => "",
  };
}

/** The one object that --json prints, written a page at a time. */
export function jsonReportFormat(columns: Field[], entityName: string): Format {
  const toJson = jsonWriter(columns);
  return {
    start: `{"entity":${JSON.stringify(entityName)},"records":[`,
    page: (records, isFirst) => (isFirst ? "" : ",") + records.map(toJson).join(","),
    end: (count) => `],"count":${count}}\n`,
  };
}
