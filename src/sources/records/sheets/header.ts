// Finds the row that names an entity's columns, and makes sure that only a title is above it.
import { UsageError } from "../../../system/errors.ts";
import type { Headings } from "./columns.ts";
import { filledCells, type Grid, type Header, widthOf } from "./sheet.ts";
import type { Table } from "./table.ts";

function countNamed(cells: string[], headings: Headings): number {
  const positions = new Set(cells.map((cell) => headings.positionOf(cell)));
  positions.delete(undefined);
  return positions.size;
}

/** The row that names the most columns. Among equals, the first. */
export function findHeader(
  grids: Grid[],
  headings: Headings,
  givenRow: number | undefined,
): { grid: Grid; header: Header } | undefined {
  const candidates = grids.flatMap((grid) =>
    grid.top
      .map((cells, index) => ({ number: index + 1, cells }))
      .filter(({ number }) => number === (givenRow ?? number))
      .map((header) => ({ grid, header, named: countNamed(header.cells, headings) })),
  );
  const [best] = candidates.sort(
    (a, b) =>
      b.named - a.named ||
      a.header.number - b.header.number ||
      b.header.cells.length - a.header.cells.length,
  );
  return best?.named ? best : undefined;
}

/** Such as `Printed:` before a date. */
export const hasCaption = (cells: string[]): boolean => cells.some((cell) => /[:：]$/.test(cell));

export function dataAboveHeader({ file }: Grid, row: number, header: Header): UsageError {
  return new UsageError(
    `${file}, row ${row}: this looks like data, but the header is below it, in row ${header.number}. Give the file one header, above all its rows. To leave out the rows above it, add --header-row ${header.number}. Nothing was stored.`,
  );
}

/** Refuses an earlier table, and records that were sorted above their header. */
export function checkTitle({ grid, header, isRecord }: Table, headings: Headings): void {
  const above = grid.top.slice(0, header.number - 1);
  const width = filledCells(header.cells).length;
  const lastGap = above.findLastIndex((cells) => widthOf(cells) === 0);

  const row = above.findIndex((cells, index) => {
    const filled = filledCells(cells).length;
    if (filled === 0 || hasCaption(cells)) return false;
    const isEarlierHeader = countNamed(cells, headings) >= filled / 2;
    if (isEarlierHeader && widthOf(above[index + 1] ?? []) > 0) return true;
    // A single cell is a title, unless a list of them runs down to the header.
    if (filled === 1) return width === 1 && index > lastGap && above.length - index > 2;
    return (
      filled >= Math.max(width, 3) || (isRecord(cells) && (index > lastGap || filled > width / 2))
    );
  });
  if (row !== -1) throw dataAboveHeader(grid, row + 1, header);
}
