// Turns the rows of a sheet into records, and reports each cell that cannot be a part of one.
import { localCaller } from "../../../../lib/typescript/mcp/context.ts";
import type { Field } from "../../../settings/spec/domain.ts";
import {
  type ColumnReader,
  type Conventions,
  columnReader,
  isFreeText,
  type ReadCell,
} from "./cells.ts";
import { isExported, MAX_ID } from "./columns.ts";
import { brokenRule, withoutBounds } from "./field-rules.ts";
import { unescapeText } from "./formulas.ts";
import { Mistakes } from "./mistakes.ts";
import { readNumber } from "./numbers.ts";
import { type Batch, type Cell, isBlank, type Row, type Sheet } from "./sheet.ts";
import { Unreadable } from "./unreadable.ts";

export interface NewRecord {
  row: number;
  /** Without the values that are absent, or were mistakes. */
  record: Record<string, unknown>;
  /** For an upsert, the fields that the row has no column for. */
  kept?: string[];
  /** Those of them that a new record needs. */
  lacking?: string[];
}

export interface RecordOptions extends Conventions {
  allowOutdated?: boolean;
  /** The column by which a row finds the record that it updates. */
  upsert?: string | undefined;
  /** The cells that stand for no number, date or truth value. */
  absent?: string[] | undefined;
}

type Checked = { value: unknown; problem: string | undefined };
type OnProgress = (share: number) => void;

const MAY_BE_MARKED = ["integer", "number", "decimal", "boolean", "date", "datetime"];
const MAX_KNOWN = 1000;
const MAX_KNOWN_LENGTH = 40;
const OUTDATED_ADVICE = "If the record is older than that rule, add --allow-outdated.";

/** Reads the cells of one column. */
class Column {
  readonly field: Field;
  /** What a new record has if it is given nothing. */
  readonly initial: unknown;
  readonly #reader: ColumnReader<ReadCell>;
  readonly #absent: Set<unknown>;
  readonly #unbounded: Field;
  readonly #format: Sheet["format"];
  readonly #allowsOutdated: boolean;
  readonly #known = new Map<unknown, Checked>();
  #readCell: ReadCell;

  constructor(field: Field, sheet: Sheet, options: RecordOptions) {
    this.field = field;
    this.initial = field.fill ? localCaller.id : field.schema.default;
    this.#reader = columnReader(field, options, sheet.separator);
    this.#readCell = this.#reader.settle();
    this.#unbounded = withoutBounds(field);
    this.#absent = new Set(MAY_BE_MARKED.includes(field.type) && !field.to ? options.absent : []);
    this.#format = sheet.format;
    this.#allowsOutdated = options.allowOutdated ?? false;
  }

  /** Most columns repeat a few values, which are then read and checked only once. */
  check(cell: unknown, isExported: boolean): Checked {
    const known = isExported ? undefined : this.#known.get(cell);
    if (known) return known;
    const value = this.#read(cell, isExported);
    const checked = { value, problem: this.#problemWith(value, isExported) };
    const isShort = typeof cell !== "object" && String(cell).length <= MAX_KNOWN_LENGTH;
    if (isShort && !isExported && this.#known.size < MAX_KNOWN) this.#known.set(cell, checked);
    return checked;
  }

  /** An exported record comes back as it was: no default fills its gaps, and its blanks stay. */
  #read(cell: unknown, isExported: boolean): unknown {
    if (cell === undefined) return isExported ? this.field.schema.default : this.initial;
    const isAbsent = cell === null || (this.#format !== "json" && cell === "");
    const isEmpty = isBlank(cell) && (isAbsent || !isExported || !isFreeText(this.field));
    if (isEmpty || (typeof cell === "string" && this.#absent.has(cell.trim()))) {
      return isExported ? undefined : this.initial;
    }

    const value =
      typeof cell === "string"
        ? this.#readCell(this.#textOf(cell, isExported))
        : this.#fromValue(cell);
    return Array.isArray(value) && !isExported ? value.filter((item) => !isBlank(item)) : value;
  }

  #problemWith(value: unknown, isExported: boolean): string | undefined {
    if (value instanceof Unreadable) return value.message;
    const problem = brokenRule(this.field, value);
    const mayBeOutdated = isExported && this.field.name !== "id";
    if (!problem || !mayBeOutdated || brokenRule(this.#unbounded, value)) return problem;
    return this.#allowsOutdated ? undefined : `${problem} ${OUTDATED_ADVICE}`;
  }

  /** Whether the column's other cells may decide how this one is read. */
  isOpen(cell: unknown): boolean {
    return typeof cell === "string" && (this.#reader.survey?.isOpen(cell.trim()) ?? false);
  }

  see(cell: unknown): void {
    if (typeof cell === "string") this.#reader.survey?.see(this.#textOf(cell, false).trim());
  }

  settle(): void {
    this.#known.clear();
    this.#readCell = this.#reader.settle();
  }

  #textOf(cell: string, isExported: boolean): string {
    if (this.#format !== "csv") return cell;
    const hasReturns = !isExported && cell.includes("\r");
    return unescapeText(hasReturns ? cell.replace(/\r\n?/g, "\n") : cell, isExported);
  }

  /** A decimal that is a JSON number stays one if it has too many places, and is refused. */
  #fromValue(cell: unknown): unknown {
    if (this.#format === "workbook") return this.#readCell(cell as Cell);
    const { scale } = this.field;
    if (scale === undefined || typeof cell !== "number") return cell;
    return Number(cell.toFixed(scale)) === cell ? cell.toFixed(scale) : cell;
  }
}

/** In UTC, as a record shows it. A `Date` has no leap second. */
const toTimestamp = (value: unknown): string =>
  new Date(String(value).replace(":60", ":59")).toISOString();

/** The highest id that a cell can be, before it is known how its column groups digits. */
function highestIdIn(cell: unknown): number {
  const readings = (["point", "comma"] as const).map((declared) =>
    Number(readNumber(String(cell).trim(), { declared, seen: {} })),
  );
  return Math.max(0, ...readings.filter((id) => Number.isInteger(id) && id <= MAX_ID));
}

/** The records of one sheet. */
export class Records {
  readonly sheet: Sheet;
  readonly #columns: Column[];
  readonly #upsert: string | undefined;
  #isSurveyed = false;
  #highestId = 0;

  constructor(sheet: Sheet, fields: Field[], options: RecordOptions) {
    this.sheet = sheet;
    this.#upsert = options.upsert;
    this.#columns = fields.map((field) => {
      const isKey = field.name === options.upsert && field.name !== "id";
      return new Column(isKey ? { ...field, required: true } : field, sheet, options);
    });
  }

  /** What to call a column in a message. */
  headingOf(name: string): string {
    const position = this.#columns.findIndex(({ field }) => field.name === name);
    return this.sheet.headings[position] || name;
  }

  /** No row brings a higher id. */
  async highestId(onSurvey: OnProgress): Promise<number> {
    if (!this.#isSurveyed && this.#mayHave(0)) await this.#survey(onSurvey);
    return this.#highestId;
  }

  /** It may be repeated. Most files are read once, but one cell can call for a look at all. */
  async *read(mistakes: Mistakes, onSurvey: OnProgress): AsyncGenerator<Batch<NewRecord>> {
    const { file, headerRow } = this.sheet;
    // One message for the header says as much as one for each row.
    const lacking = this.#columns.filter(
      ({ field, initial }, position) =>
        !this.#mayHave(position) &&
        (this.#upsert ? field.name === this.#upsert : field.required && initial === undefined),
    );
    for (const { field } of lacking) {
      const message = `${field.name} is required, and the header has no such column. Add it.`;
      mistakes.add({ file, row: headerRow, column: field.name, message });
    }

    for await (const { rows, share } of this.sheet.rows(mistakes)) {
      if (!this.#isSurveyed && rows.some((row) => this.#hasOpenCell(row)))
        await this.#survey(onSurvey);
      yield { rows: rows.map((row) => this.#toRecord(row, mistakes)), share };
    }
  }

  async #survey(onProgress: OnProgress): Promise<void> {
    for await (const { rows, share } of this.sheet.rows(new Mistakes())) {
      for (const { cells } of rows) {
        if (!isBlank(cells[0])) this.#highestId = Math.max(this.#highestId, highestIdIn(cells[0]));
        this.#columns.forEach((column, position) => {
          column.see(cells[position]);
        });
      }
      onProgress(share);
    }
    for (const column of this.#columns) column.settle();
    this.#isSurveyed = true;
  }

  #hasOpenCell({ cells }: Row<unknown>): boolean {
    return this.#columns.some((column, position) => column.isOpen(cells[position]));
  }

  #mayHave(position: number): boolean {
    return this.sheet.format === "json" || this.sheet.headings[position] !== undefined;
  }

  #toRecord({ number: row, cells }: Row<unknown>, mistakes: Mistakes): NewRecord {
    const exported = isExported(cells, this.#columns.length);
    const record: NewRecord["record"] = {};
    const kept: string[] = [];
    const lacking: string[] = [];
    this.#columns.forEach((column, position) => {
      const { name } = column.field;
      const { value, problem } = column.check(cells[position], exported);
      const isKept =
        this.#upsert !== undefined && name !== this.#upsert && cells[position] === undefined;
      if (isKept) kept.push(name);
      if (isKept && value === undefined && column.field.required) lacking.push(name);
      const message = !isKept && this.#mayHave(position) && problem;
      if (message) {
        mistakes.add({ file: this.sheet.file, row, column: this.headingOf(name), message });
      } else if (value !== undefined) {
        record[name] = value;
      }
    });
    if (record.created_at) record.created_at = toTimestamp(record.created_at);
    if (record.updated_at) record.updated_at = toTimestamp(record.updated_at);
    return this.#upsert ? { row, record, kept, lacking } : { row, record };
  }
}
