// Turns rows into exact JSON while they are fetched, until the result is full.
import { StringDecoder } from "node:string_decoder";
import { Refusal } from "../mcp/index.ts";
import type { Size } from "./limits.ts";

export type Param = string | number | boolean | Uint8Array | null;

/** What a driver gives for one column of a row. */
export type Value = Param | bigint;

export interface Statement {
  sql: string;
  params?: Param[];
}

export type Rows = {
  columns: string[];
  rows: unknown[][];
  truncated: boolean;
  /** How to get the rest. */
  note?: string;
};

/** The output schema of a tool that returns `Rows`. */
export const rowsSchema = {
  type: "object",
  properties: {
    columns: { type: "array", items: { type: "string" } },
    rows: {
      type: "array",
      description: 'A large integer or an exact decimal is a string; a blob is {"base64"}.',
      items: { type: "array", items: {} },
    },
    truncated: { type: "boolean" },
    note: { type: "string" },
  },
  required: ["columns", "rows", "truncated"],
} as const;

const MAX_MESSAGE_BYTES = 1000;

/** With the comma that follows it. */
function jsonBytes(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value)) + 1;
}

/** At most so many bytes of the text, ending on a whole character. */
function cutText(text: string, maxBytes: number): string {
  return new StringDecoder().write(Buffer.from(text.slice(0, maxBytes)).subarray(0, maxBytes));
}

/** A value of more than `maxBytes` is cut, and says how many bytes it has in all. */
function toJson(value: Value, maxBytes: number): unknown {
  if (typeof value === "string") {
    const bytes = Buffer.byteLength(value);
    return bytes > maxBytes ? { text: cutText(value, maxBytes), bytes } : value;
  }
  if (value instanceof Uint8Array) {
    const base64 = Buffer.from(value.subarray(0, maxBytes)).toString("base64");
    return value.length > maxBytes ? { base64, bytes: value.length } : { base64 };
  }
  if (typeof value === "bigint") {
    return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  }
  if (typeof value === "number" && !Number.isFinite(value)) {
    return String(value);
  }
  return value;
}

export class RowCollector {
  readonly result: Rows;
  readonly #size: Size;
  #freeBytes: number;

  constructor(columns: string[], size: Size) {
    this.result = { columns, rows: [], truncated: false };
    this.#size = size;
    this.#freeBytes = size.bytes - jsonBytes(columns);
    if (this.#freeBytes < size.bytes / 2) {
      throw new Refusal("The column names are too long. Select fewer, or shorten them with AS.");
    }
  }

  /** From then on, rows are dropped. */
  get isFull(): boolean {
    return this.result.truncated;
  }

  add(values: Value[]): void {
    if (this.isFull) {
      return;
    }

    const count = this.result.rows.length;
    if (count === this.#size.rows) {
      this.#truncate(`Cut at ${count} rows. Get the rest with ORDER BY, LIMIT and OFFSET.`);
      return;
    }
    if (this.#addIfItFits(values, this.#size.bytes)) {
      return;
    }
    if (count > 0) {
      this.#truncate("Cut for size. Select fewer columns, or get the rest with OFFSET.");
      return;
    }

    // Values are cut only where the alternative is no row at all.
    let bytesEach = Math.floor(this.#freeBytes / 2);
    while (bytesEach > 0 && !this.#addIfItFits(values, bytesEach)) {
      bytesEach = Math.floor(bytesEach / 2);
    }
    this.#truncate("Cut within the first row. Read a long value in parts with substr().");
  }

  #addIfItFits(values: Value[], bytesEach: number): boolean {
    const row = values.map((value) => toJson(value, bytesEach));
    const bytes = jsonBytes(row);
    if (bytes > this.#freeBytes) {
      return false;
    }
    this.#freeBytes -= bytes;
    this.result.rows.push(row);
    return true;
  }

  #truncate(note: string): void {
    this.result.truncated = true;
    this.result.note = note;
  }
}

/** The database's own words, cut because they may quote a value of any size. */
export function refusedByDatabase(...lines: string[]): Refusal {
  const message = lines.map((line) => cutText(line, MAX_MESSAGE_BYTES)).join("\n");
  return new Refusal(`The database refused: ${message}`);
}
