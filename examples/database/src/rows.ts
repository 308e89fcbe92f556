// Turns rows into exact JSON while they are fetched, until the result is full.
import { StringDecoder } from "node:string_decoder";
import type { Size } from "./limits.ts";
import { Refusal } from "./mcp/types.ts";

export type Value = string | number | bigint | boolean | Uint8Array | null;
export type Rows = { columns: string[]; rows: unknown[][]; truncated: boolean; note?: string };

const MAX_MESSAGE_BYTES = 1000;

const sizeOf = (json: unknown): number => Buffer.byteLength(JSON.stringify(json)) + 1;

/** At most so many bytes of the text, ending on a whole character. */
function startOf(text: string, bytes: number): string {
  return new StringDecoder().write(Buffer.from(text.slice(0, bytes)).subarray(0, bytes));
}

/** A value of more than `keep` bytes is cut, and says how many it has in all. */
function toJson(value: Value, keep: number): unknown {
  if (typeof value === "string") {
    const bytes = Buffer.byteLength(value);
    return bytes > keep ? { text: startOf(value, keep), bytes } : value;
  }
  if (value instanceof Uint8Array) {
    const base64 = Buffer.from(value.subarray(0, keep)).toString("base64");
    return value.length > keep ? { base64, bytes: value.length } : { base64 };
  }
  if (typeof value === "bigint") {
    return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  }
  return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
}

export class Collector {
  readonly result: Rows;
  readonly #size: Size;
  #room: number;

  constructor(columns: string[], size: Size) {
    this.result = { columns, rows: [], truncated: false };
    this.#size = size;
    this.#room = size.bytes - sizeOf(columns);
    if (this.#room < size.bytes / 2) {
      throw new Refusal("The column names are too long. Select fewer, or shorten them with AS.");
    }
  }

  /** Takes the next row, and says whether more are wanted. */
  add(values: Value[]): boolean {
    const { rows, truncated } = this.result;
    if (truncated) return false;
    if (rows.length === this.#size.rows) {
      return this.#cut(`Cut at ${rows.length} rows. Get the rest with ORDER BY, LIMIT and OFFSET.`);
    }
    if (this.#keep(values, this.#size.bytes)) return true;
    if (rows.length > 0) {
      return this.#cut("Cut for size. Select fewer columns, or get the rest with OFFSET.");
    }
    // Values are cut only where the alternative is no row at all.
    for (let bytes = this.#room >> 1; bytes > 0; bytes >>= 1) if (this.#keep(values, bytes)) break;
    return this.#cut("Cut within the first row. Read a long value in parts with substr().");
  }

  #keep(values: Value[], bytesEach: number): boolean {
    const row = values.map((value) => toJson(value, bytesEach));
    const bytes = sizeOf(row);
    if (bytes > this.#room) return false;
    this.#room -= bytes;
    this.result.rows.push(row);
    return true;
  }

  #cut(note: string): false {
    Object.assign(this.result, { truncated: true, note });
    return false;
  }
}

/** The database's own words, cut because they may quote a value of any size. */
export function refusedByDatabase(message: string): Refusal {
  return new Refusal(`The database refused: ${startOf(message, MAX_MESSAGE_BYTES)}`);
}
