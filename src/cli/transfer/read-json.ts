// Reads JSON Lines, or one JSON array of records.
import { isObject } from "../../inspect/client/json.ts";
import { UsageError } from "../../system/errors.ts";
import { MAX_ROWS, type Reading, type Sheet, TOO_MANY_ROWS } from "./sheet.ts";

const INVALID = Symbol("invalid JSON");

function parseOrInvalid(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return INVALID;
  }
}

/** The value of each row. An empty line has none. */
function valuesIn(text: string, { file, progress }: Reading): unknown[] {
  const whole = /^\s*\[/.test(text) ? parseOrInvalid(text) : undefined;
  if (whole === INVALID) throw new UsageError(`${file}: the array is not valid JSON.`);
  const rows = Array.isArray(whole) ? whole : text.trimEnd().split(/\r\n|\r|\n/, MAX_ROWS + 1);
  if (rows.length > MAX_ROWS) throw new UsageError(`${file}: ${TOO_MANY_ROWS}`);
  if (whole) return rows;

  return rows.map((line, index) => {
    progress.show("Reading", index / rows.length);
    return line.trim() ? parseOrInvalid(line) : undefined;
  });
}

export function readJson(text: string, reading: Reading): Sheet {
  const { file, headings, mistakes } = reading;
  const sheet: Sheet = { headings: [], headerRow: 0, rows: [] };
  const unknownKeys = new Set<string>();

  function cellsOf(record: object, row: number): unknown[] {
    const cells: unknown[] = [];
    for (const [column, cell] of Object.entries(record)) {
      if (headings.isSkipped(column) || unknownKeys.has(column)) continue;
      const position = headings.positionOf(column);
      if (position === undefined) {
        unknownKeys.add(column);
        mistakes.add({ file, row, column, message: headings.adviceOn(column) });
      } else if (cells[position] !== undefined) {
        const message = `An earlier key is also ${headings.names()[position]}. Remove one.`;
        mistakes.add({ file, row, column, message });
      } else {
        cells[position] = cell;
        sheet.headings[position] ??= column;
      }
    }
    return cells;
  }

  for (const [index, value] of valuesIn(text, reading).entries()) {
    const row = index + 1;
    if (isObject(value)) {
      sheet.rows.push({ number: row, cells: cellsOf(value, row) });
    } else if (value !== undefined) {
      const problem = value === INVALID ? "is not valid JSON" : "is not an object";
      mistakes.add({ file, row, message: `The row ${problem}. Write one {…} on each line.` });
    }
  }
  return sheet;
}
