// Turns the rows of a file into records, and reports each cell that cannot be a part of one.
import { userInfo } from "node:os";
import type { Entity, Field } from "../../settings/spec/domain.ts";
import { type CellReader, type Conventions, cellReader, isFreeText } from "./cells.ts";
import { brokenRule, withoutBounds } from "./field-rules.ts";
import { unescapeText } from "./formulas.ts";
import type { Reading, Sheet, SheetRow } from "./sheet.ts";
import { Unreadable } from "./unreadable.ts";

export interface NewRecord {
  row: number;
  /** By the position of the column. Undefined where it is absent, or was a mistake. */
  values: unknown[];
}

/** The records of one file. */
export interface RecordFile {
  file: string;
  entity: Entity;
  /** What to call each column in a message. */
  headings: string[];
  records: NewRecord[];
}

export interface RecordOptions extends Conventions {
  allowOutdated?: boolean;
}

const OUTDATED_ADVICE = "If the record is older than that rule, add --allow-outdated.";

const isEmpty = (cell: unknown): boolean =>
  cell === undefined || cell === null || (typeof cell === "string" && cell.trim() === "");

/** A row with an id and both timestamps is a record that was stored before. */
function isExported({ cells }: SheetRow, width: number): boolean {
  return [0, width - 2, width - 1].every((position) => !isEmpty(cells[position]));
}

/** As a server on stdio knows its caller. */
function systemUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under a number that has no name.
    return String(process.getuid?.());
  }
}

/** Reads the cells of one column. */
class Column {
  readonly field: Field;
  /** What a new record has if it is given nothing. */
  readonly initial: unknown;
  readonly #unbounded: Field;
  readonly #readText: CellReader;
  readonly #isCsv: boolean;
  readonly #allowsOutdated: boolean;

  constructor(field: Field, position: number, sheet: Sheet, options: RecordOptions) {
    const texts = (): string[] =>
      sheet.rows.flatMap(({ cells: { [position]: cell } }) =>
        typeof cell === "string" ? cell.trim() : [],
      );
    this.field = field;
    this.initial = field.fill ? systemUser() : field.schema.default;
    this.#unbounded = withoutBounds(field);
    this.#readText = cellReader(field, { texts, separator: sheet.separator, conventions: options });
    this.#isCsv = sheet.separator !== undefined;
    this.#allowsOutdated = options.allowOutdated ?? false;
  }

  /** An exported record comes back as it was: no default fills its gaps, and its blanks stay. */
  read(cell: unknown, isExported: boolean): unknown {
    if (cell === undefined) return isExported ? this.field.schema.default : this.initial;
    const isAbsent = cell === null || (this.#isCsv && cell === "");
    if (isEmpty(cell) && (isAbsent || !isExported || !isFreeText(this.field))) {
      return isExported ? undefined : this.initial;
    }

    const value =
      typeof cell === "string" ? this.#fromText(cell, isExported) : this.#fromJson(cell);
    return Array.isArray(value) && !isExported ? value.filter((item) => !isEmpty(item)) : value;
  }

  problemWith(value: unknown, isExported: boolean): string | undefined {
    if (value instanceof Unreadable) return value.message;
    const problem = brokenRule(this.field, value);
    const mayBeOutdated = isExported && this.field.name !== "id";
    if (!problem || !mayBeOutdated || brokenRule(this.#unbounded, value)) return problem;
    return this.#allowsOutdated ? undefined : `${problem} ${OUTDATED_ADVICE}`;
  }

  #fromText(cell: string, isExported: boolean): unknown {
    if (!this.#isCsv) return this.#readText(cell);
    const text = isExported ? cell : cell.replace(/\r\n?/g, "\n");
    return this.#readText(unescapeText(text, isExported));
  }

  /** A decimal that is a JSON number stays one if it has too many places, and is refused. */
  #fromJson(cell: unknown): unknown {
    const { scale } = this.field;
    if (scale === undefined || typeof cell !== "number") return cell;
    return Number(cell.toFixed(scale)) === cell ? cell.toFixed(scale) : cell;
  }
}

export function readRecords(
  entity: Entity,
  sheet: Sheet,
  { file, headings: { columns: fields }, mistakes, progress }: Reading,
  options: RecordOptions,
): RecordFile {
  const columns = fields.map((field, position) => new Column(field, position, sheet, options));
  const headings = fields.map(({ name }, position) => sheet.headings[position] ?? name);

  // One message for the header says as much as one for each row.
  const lacking = columns.filter(
    ({ field, initial }, position) =>
      sheet.headerRow > 0 && !sheet.headings[position] && field.required && initial === undefined,
  );
  for (const { field } of lacking) {
    const message = `${field.name} is required, and the header has no such column. Add it.`;
    mistakes.add({ file, row: sheet.headerRow, column: field.name, message });
  }

  const records = sheet.rows.map((row, index) => {
    progress.show("Checking", index / sheet.rows.length);
    const exported = isExported(row, columns.length);
    const values = columns.map((column, position) => {
      const value = column.read(row.cells[position], exported);
      const message = column.problemWith(value, exported);
      if (!message) return value;
      if (!lacking.includes(column)) {
        mistakes.add({ file, row: row.number, column: headings[position], message });
      }
      return undefined;
    });
    return { row: row.number, values };
  });
  return { file, entity, headings, records };
}
