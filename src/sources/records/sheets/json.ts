// Reads JSON Lines, or one JSON array of records.
import { UsageError } from "../../../system/errors.ts";
import type { Headings, Match } from "./columns.ts";
import type { Mistakes } from "./mistakes.ts";
import { fitsFloat } from "./numbers.ts";
import type { Batch, Row, Sheet } from "./sheet.ts";
import { MAX_ROW_MEBIBYTES, type Piece, readText } from "./text.ts";

/** Cuts text that arrives in pieces into the texts of its rows. */
interface Splitter {
  /** What has been read of the next row. */
  rest: string;
  add(text: string): string[];
  end(): string[];
}

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]*/gi;
const MAY_LOSE_DIGITS = /[\d.]{16}|\de/i;

class Lines implements Splitter {
  rest = "";

  add(text: string): string[] {
    // A carriage return at the end may be half of a line break.
    const lines = (this.rest + text).split(/\r\n|\r(?!$)|\n/);
    this.rest = lines.pop() ?? "";
    return lines;
  }

  end(): string[] {
    return [this.rest];
  }
}

/** Finds the commas between an array's items. Whether an item is JSON shows when it is parsed. */
class Items implements Splitter {
  rest = "";
  readonly #file: string;
  #depth = 0;
  #isInString = false;
  #isEscaped = false;
  #isClosed = false;

  constructor(file: string) {
    this.#file = file;
  }

  add(text: string): string[] {
    const items: string[] = [];
    let start = 0;
    for (let at = 0; at < text.length; at += 1) {
      if (!this.#isBoundary(text.charAt(at))) continue;
      if (text[at] !== "[") items.push(this.rest + text.slice(start, at));
      this.rest = "";
      start = at + 1;
    }
    this.rest += text.slice(start);
    return items;
  }

  end(): string[] {
    if (this.#isClosed && this.rest.trim() === "") return [];
    throw new UsageError(`${this.#file}: the array is not valid JSON.`);
  }

  #isBoundary(character: string): boolean {
    if (this.#isClosed) return false;
    if (this.#isInString) {
      this.#isInString = this.#isEscaped || character !== '"';
      this.#isEscaped = !this.#isEscaped && character === "\\";
      return false;
    }
    this.#isInString = character === '"';
    if (character === "[" || character === "{") {
      this.#depth += 1;
      return this.#depth === 1;
    }
    if (character === "]" || character === "}") {
      this.#depth -= 1;
      this.#isClosed = this.#depth === 0;
    }
    return this.#isClosed || (character === "," && this.#depth === 1);
  }
}

/** A number that parsing would round becomes a string, and is then read like a cell. */
function parseRow(text: string): object | string {
  try {
    const value: unknown = JSON.parse(text);
    if (typeof value !== "object" || value === null || Array.isArray(value))
      return "is not an object";
    if (!MAY_LOSE_DIGITS.test(text)) return value;
    const keepDigits = (token: string): string =>
      token.startsWith('"') || fitsFloat(token) ? token : `"${token}"`;
    return JSON.parse(text.replace(STRING_OR_NUMBER, keepDigits));
  } catch {
    return "is not valid JSON";
  }
}

async function* rowTexts(
  file: string,
  pieces: AsyncIterable<Piece>,
  splitter: Splitter,
): AsyncGenerator<Batch<string>> {
  for await (const { text, share } of pieces) {
    yield { rows: splitter.add(text), share };
    if (splitter.rest.length > MAX_ROW_MEBIBYTES * 2 ** 20) {
      throw new UsageError(`${file}: a row is over the limit of ${MAX_ROW_MEBIBYTES} MiB.`);
    }
  }
  yield { rows: splitter.end(), share: 1 };
}

export function jsonSheet(
  file: string,
  start: string,
  headings: Headings,
  encoding: string | undefined,
): Sheet {
  const spellings: Sheet["headings"] = [];
  let last: { keys: string; matches: Match[] } | undefined;

  function matchesOf(keys: string[]): Match[] {
    const joined = JSON.stringify(keys);
    if (last?.keys !== joined) last = { keys: joined, matches: headings.match(keys) };
    return last.matches;
  }

  async function* rows(mistakes: Mistakes): AsyncGenerator<Batch<Row<unknown>>> {
    const reported = new Set<string>();
    let number = 0;

    function toRow(text: string): Row<unknown> | [] {
      number += 1;
      if (text.trim() === "") return [];
      const record = parseRow(text);
      if (typeof record === "string") {
        const message = `The row ${record}. Write one {…} on each line.`;
        mistakes.add({ file, row: number, message });
        return [];
      }

      const cells: unknown[] = [];
      const matches = matchesOf(Object.keys(record));
      for (const [index, [column, cell]] of Object.entries(record).entries()) {
        const { position, isSkipped, problem = "The key is blank." } = matches[index] ?? {};
        if (position !== undefined) {
          cells[position] = cell;
          spellings[position] ??= column;
        } else if (!isSkipped && !reported.has(column)) {
          reported.add(column);
          mistakes.add({ file, row: number, column, message: problem });
        }
      }
      return { number, cells };
    }

    const splitter = /^\s*\[/.test(start) ? new Items(file) : new Lines();
    for await (const batch of rowTexts(file, readText(file, encoding), splitter)) {
      yield { rows: batch.rows.flatMap(toRow), share: batch.share };
    }
  }

  return { file, format: "json", headings: spellings, headerRow: 0, rows };
}
