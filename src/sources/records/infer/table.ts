// Reads a table once, for the values that each of its columns has.
import { isText } from "../../../../lib/typescript/mcp/schema.ts";
import type { SheetFlags } from "../../../settings/sheet-flags.ts";
import { limits } from "../../../settings/spec/vocabulary.ts";
import { UsageError } from "../../../system/errors.ts";
import { skippedAmong } from "../sheets/columns.ts";
import { labelOf, type Part } from "../sheets/files.ts";
import type { Mistakes } from "../sheets/mistakes.ts";
import { amountIn } from "../sheets/numbers.ts";
import { type Cell, isBlank } from "../sheets/sheet.ts";
import { tableRows } from "../sheets/table.ts";
import { isAbsent } from "./absent.ts";
import { findTable } from "./header.ts";

export interface Column {
  /** From 1. */
  number: number;
  /** Empty if it has none. */
  heading: string;
  /** Its different values, without blanks. */
  values: Set<Cell>;
  /** How many rows have one. */
  filled: number;
}

export interface TableData {
  /** With only the way to cut it that was chosen. */
  part: Part;
  headerRow: number;
  count: number;
  columns: Column[];
}

const MAX_VALUES = 5_000_000;

export async function readTable(
  part: Part,
  flags: SheetFlags,
  mistakes: Mistakes,
): Promise<TableData> {
  const file = labelOf(part);
  if (part.grids.length === 0) {
    throw new UsageError(
      `${file}: --from takes CSV and .xlsx. For JSON, write a spec, and import it.`,
    );
  }
  const { grid, header } = findTable(part.grids, flags.headerRow);
  const skipped = skippedAmong(header.cells, flags.skipColumn ?? []);
  const columns = header.cells
    .map(
      (cell, at): Column => ({
        number: at + 1,
        heading: cell.trim(),
        values: new Set(),
        filled: 0,
      }),
    )
    .filter(({ heading }) => !skipped.has(heading));

  // No types are known yet, so a line is a record if it has numbers where the first row has them.
  const numeric = (grid.top[header.number] ?? []).flatMap((cell, at) => (amountIn(cell) ? at : []));
  const mayBeNumber = (cell: Cell = ""): boolean => /\d|^\s*$/.test(String(cell)) || isAbsent(cell);
  const table = {
    grid,
    header,
    takesUnnamed: () => true,
    isRecord: (cells: Cell[]) => numeric.every((at) => mayBeNumber(cells[at])),
    isExported: () => false,
    trustsQuotes: flags.trustQuotes ?? false,
  };

  let count = 0;
  for await (const { rows } of tableRows(table, mistakes)) {
    count += rows.length;
    for (const column of columns) {
      for (const { number: row, cells } of rows) {
        const cell = cells[column.number - 1];
        if (cell === undefined || isBlank(cell)) continue;
        column.filled += 1;
        column.values.add(cell);
        if (typeof cell === "string" && !isText(cell)) {
          mistakes.add({
            file,
            row,
            column: column.heading,
            message: "The cell has a NUL, which is no text.",
          });
        }
      }
    }
    if (columns.reduce((sum, { values }) => sum + values.size, 0) > MAX_VALUES) {
      throw new UsageError(
        `${file}: --from takes ${MAX_VALUES.toLocaleString("en")} different values. Give it the first rows, and import the rest.`,
      );
    }
  }

  const used = columns.filter(({ heading, filled }) => heading || filled > 0);
  if (used.length > limits.fields) {
    throw new UsageError(
      `${file}: it has ${used.length} columns, and the limit is ${limits.fields}. Split it, or add --skip-column.`,
    );
  }
  return { part: { ...part, grids: [grid] }, headerRow: header.number, count, columns: used };
}
