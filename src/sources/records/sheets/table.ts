// The rows below a header, without those that cannot be a record whatever their cells mean.
import { type Mistakes, shown } from "./mistakes.ts";
import {
  type Batch,
  type Cell,
  filledCells,
  type Grid,
  type Header,
  isBlank,
  type Row,
  widthOf,
} from "./sheet.ts";
import { Totals } from "./totals.ts";

export interface Table {
  grid: Grid;
  header: Header;
  /** Whether a cell may stand in this column, which has no heading. */
  takesUnnamed(index: number): boolean;
  /** Whether these cells, by the file's columns, would make a record. */
  isRecord(cells: Cell[]): boolean;
  /** Whether `export` wrote this row, which is then beyond suspicion. */
  isExported(cells: Cell[]): boolean;
  trustsQuotes: boolean;
}

const LINE_BREAK = /\r\n|\r|\n/;

function widthProblem({ grid, header, takesUnnamed }: Table, cells: Cell[]): string | undefined {
  const width = widthOf(header.cells);
  if (cells.length < width) {
    return `The row has only ${cells.length} of the header's ${width} cells. Complete or remove it.`;
  }
  const isInside = (index: number): boolean => index < header.cells.length;
  const stray = cells.findIndex(
    (cell, index) =>
      !header.cells[index] && !isBlank(cell) && !(isInside(index) && takesUnnamed(index)),
  );
  if (stray === -1) return;
  const fix = isInside(stray)
    ? 'Give it one, or add --skip-column "".'
    : `Put quotes around any cell that holds ${shown(grid.separator)}.`;
  return `Cell ${stray + 1}, ${shown(cells[stray])}, has no heading. ${fix}`;
}

/** Gives a test for a row that has the headings again, in any order or case, or with more. */
function headerMatcher(header: Header): (cells: Cell[]) => boolean {
  const headings = new Set(filledCells(header.cells).map((heading) => heading.toLowerCase()));
  const [first = ""] = filledCells(header.cells);
  const isHeading = (cell: Cell): boolean => headings.has(String(cell).toLowerCase());
  return (cells) =>
    headings.size > 1 &&
    (cells.includes(first) || cells.every((cell) => isBlank(cell) || isHeading(cell))) &&
    new Set(cells.filter(isHeading)).size >= headings.size;
}

/**
 * A quote at the start of one cell and another at the end of a later one make one row of all the
 * rows between them. Without those quotes, each of its lines would be a row as wide as the header.
 */
function swallowsRows(table: Table, cells: Cell[], index: number, separator: string): boolean {
  const cell = cells[index];
  if (typeof cell !== "string" || !LINE_BREAK.test(cell)) return false;
  const lines = cell.split(LINE_BREAK).map((line): Cell[] => line.split(separator));
  const first = [...cells.slice(0, index), ...(lines.shift() ?? [])];
  const last = [...(lines.pop() ?? []), ...cells.slice(index + 1)];
  const isRow = (line: Cell[]): boolean => !widthProblem(table, line) && table.isRecord(line);
  const areRowsAround = [first, last].every((line) => line.length === cells.length);
  return areRowsAround && [...lines, last].some(isRow);
}

function quotesProblem(table: Table, cells: Cell[]): string | undefined {
  const { separator } = table.grid;
  if (table.trustsQuotes || separator === undefined) return;
  const cell = cells.find((_, index) => swallowsRows(table, cells, index, separator));
  if (cell === undefined) return;
  return `${shown(cell)} seems to hold whole rows, between two stray quotation marks. Put each cell that has such a mark in quotes, with the mark doubled. If it is one cell, add --trust-quotes.`;
}

export async function* tableRows(
  table: Table,
  mistakes: Mistakes,
): AsyncGenerator<Batch<Row<Cell>>> {
  const { grid, header } = table;
  const repeatsHeader = headerMatcher(header);
  const totals = new Totals();

  function suspicionOf(cells: Cell[], isLast: boolean): string | undefined {
    if (repeatsHeader(cells)) return "The row repeats the header. Remove it.";
    if (table.isExported(cells)) return;
    return quotesProblem(table, cells) ?? totals.problemWith(cells, isLast);
  }

  function isKept({ number, cells }: Row<Cell>, isLast: boolean): boolean {
    const message = widthProblem(table, cells) ?? suspicionOf(cells, isLast);
    if (message) mistakes.add({ file: grid.file, row: number, message });
    return !message;
  }

  // One row is held back, until it is known whether another follows it.
  let held: Row<Cell>[] = [];
  for await (const { rows, share } of grid.rowsBelow(header)) {
    const filled = held.concat(rows.filter(({ cells }) => !cells.every(isBlank)));
    held = filled.splice(-1);
    yield { rows: filled.filter((row) => isKept(row, false)), share };
  }
  yield { rows: held.filter((row) => isKept(row, true)), share: 1 };
}
