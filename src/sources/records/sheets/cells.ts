// Reads the text of a cell as a value of its field's type.

import type { SheetFlags } from "../../../settings/sheet-flags.ts";
import type { Field } from "../../../settings/spec/domain.ts";
import { OrderSurvey, offsetFormat, readDate, readDateTime } from "./dates.ts";
import { brokenRule } from "./field-rules.ts";
import { readList, SeparatorSurvey } from "./lists.ts";
import { type DecimalMark, fitsFloat, MarkSurvey, readNumber, withoutExponent } from "./numbers.ts";
import { type Cell, isBlank, type Survey } from "./sheet.ts";
import { type Amount, POINT_CURRENCIES, splitUnit } from "./units.ts";
import { type Convention, Unreadable } from "./unreadable.ts";

/** What the user says of a file, where its cells do not. */
export type Conventions = Pick<SheetFlags, Convention>;

/** Gives a value, which may yet break the field's rules, or an `Unreadable`. */
type Read = (text: string) => unknown;
export type ReadCell = (cell: Cell) => unknown;

/** One cell may show how another of its column is to be read. */
export interface ColumnReader<Reading = Read> {
  /** It takes cells without the spaces around them. */
  survey?: Survey | undefined;
  /** Gives the way to read a cell, by what the survey has seen. */
  settle(): Reading;
}

/** A spreadsheet writes its truth values in its user's language. */
const TRUE = /^(true|yes|y|t|1|wahr|vrai|verdadero|verdadeiro|vero|waar)$/i;
const FALSE = /^(false|no|n|f|0|falsch|faux|falso|onwaar)$/i;

export function readBoolean(text: string): boolean | Unreadable {
  if (TRUE.test(text)) return true;
  return FALSE.test(text) ? false : new Unreadable(text, "is neither true nor false.");
}

/** `In Progress` is `in_progress`, unless another value is spelled much like it too. */
function enumReader(values: string[]): Read {
  const loosely = (text: string): string =>
    text
      .trim()
      .toLowerCase()
      .normalize("NFC")
      .replace(/(?<=.)[\s_-]+(?=.)/g, "_");
  const spellings = values.map(loosely);
  return (text) => {
    if (values.includes(text)) return text;
    const spelling = loosely(text);
    const index = spellings.indexOf(spelling);
    return index !== -1 && index === spellings.lastIndexOf(spelling) ? values[index] : text;
  };
}

function toIds(items: unknown[] | Unreadable): unknown {
  if (items instanceof Unreadable) return items;
  return items.map((item) =>
    typeof item === "string" && /^\d+$/.test(item) ? Number(item) : item,
  );
}

function listReader({ type }: Field): ColumnReader {
  const survey = new SeparatorSurvey();
  return {
    survey,
    settle() {
      const separator = survey.seen();
      return (text) =>
        type === "refs" ? toIds(readList(text, separator)) : readList(text, separator);
    },
  };
}

/** `number` is as JSON would write it. */
function toAmount({ type }: Field, cell: Cell, number: string): unknown {
  if (type === "number") {
    const problem =
      "has more digits than a number keeps. Round it, or give the field the type string.";
    return fitsFloat(number) ? Number(number) : new Unreadable(cell, problem);
  }
  const plain = withoutExponent(number);
  if (plain === undefined) {
    return new Unreadable(cell, "may have lost digits. Format the column to show them all.");
  }
  // A whole number that was rounded on its way here must not pass for one.
  return type === "decimal" || !fitsFloat(plain) ? plain : Number(plain);
}

/** Takes the field's own unit off a cell, and no other. */
function withoutUnit({ unit }: Field, text: string): string {
  const plain = /[\uff01-\uffe6]/.test(text) ? text.normalize("NFKC") : text;
  const split = unit ? splitUnit(plain) : undefined;
  return split && split.unit === unit ? split.number : plain;
}

function numberReader(
  field: Field,
  declared: DecimalMark | undefined,
  separator = ",",
): ColumnReader {
  const marks = new MarkSurvey();
  const survey = {
    isOpen: marks.isOpen,
    see: (text: string) => marks.see(withoutUnit(field, text)),
  };
  return {
    survey: declared ? undefined : survey,
    settle() {
      const seen = marks.seen();
      const takesThreePlaces = field.type === "number" || (field.scale ?? 0) >= 3;
      // Where a comma ends the whole part, spreadsheets separate their cells with something else.
      if (separator === "," && takesThreePlaces && !marks.hasComma) seen["."] ??= "point";
      if (separator === "," && POINT_CURRENCIES.test(field.unit ?? "")) seen[","] ??= "point";
      return (text) => {
        const number = readNumber(withoutUnit(field, text), { declared, seen });
        return number instanceof Unreadable ? number : toAmount(field, text, number);
      };
    },
  };
}

/** A workbook's number leaves nothing open. A field without a unit takes it as it is saved. */
function readSavedNumber(field: Field, cell: number | Amount): unknown {
  if (typeof cell === "number") return toAmount(field, cell, String(cell));
  if (field.unit === undefined) return toAmount(field, cell, String(cell.value));
  if (field.unit === cell.unit) return toAmount(field, cell, String(cell.shown));
  return new Unreadable(cell, `is not in ${field.unit}.`);
}

function dateReader(
  { type }: Field,
  { dateOrder, firstYear, timeZone }: Conventions,
): ColumnReader {
  const survey = new OrderSurvey();
  const read = type === "date" ? readDate : readDateTime;
  return {
    survey: dateOrder ? undefined : survey,
    settle() {
      const style = {
        orders: dateOrder ? [dateOrder] : survey.seen(),
        firstYear,
        zone: timeZone ? offsetFormat(timeZone) : undefined,
      };
      return (text) => read(text, style);
    },
  };
}

const isNumeric = ({ type }: Field): boolean =>
  ["integer", "number", "decimal", "ref"].includes(type);

export const isFreeText = ({ type }: Field): boolean => type === "string" || type === "text";

function textReader(field: Field, conventions: Conventions, separator?: string): ColumnReader {
  if (isNumeric(field)) return numberReader(field, conventions.decimal, separator);
  switch (field.type) {
    case "date":
    case "datetime":
      return dateReader(field, conventions);
    case "boolean":
      return { settle: () => readBoolean };
    case "enum":
      return { settle: () => enumReader((field.schema.enum ?? []).map(String)) };
    case "list":
    case "refs":
      return listReader(field);
    default:
      return { settle: () => String };
  }
}

/** `separator` is the one between the cells of a CSV file. */
export function columnReader(
  field: Field,
  conventions: Conventions,
  separator?: string,
): ColumnReader<ReadCell> {
  const { survey, settle } = textReader(field, conventions, separator);
  const keepsSpaces = isFreeText(field) || field.type === "enum";
  return {
    survey,
    settle() {
      const read = settle();
      return (cell) => {
        if (typeof cell !== "string" && isNumeric(field)) return readSavedNumber(field, cell);
        return read(keepsSpaces ? String(cell) : String(cell).trim());
      };
    },
  };
}

/** Gives a test of whether some reading of a cell, taken alone, suits the field. */
export function mayBeValueOf(field: Field, conventions: Conventions): (cell?: Cell) => boolean {
  const read = columnReader(field, conventions).settle();
  return (cell) => {
    const value = isBlank(cell) ? field.schema.default : read(cell ?? "");
    return value instanceof Unreadable ? value.settledBy !== undefined : !brokenRule(field, value);
  };
}
