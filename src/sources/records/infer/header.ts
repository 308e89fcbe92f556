// Finds the table in a file of which nothing is known.
import { UsageError } from "../../../system/errors.ts";
import { dataAboveHeader, hasCaption } from "../sheets/header.ts";
import { shown } from "../sheets/mistakes.ts";
import { filledCells, type Grid, type Header } from "../sheets/sheet.ts";
import { isAbsent } from "./absent.ts";

const NUMBER = /^[-+−(]?\p{Sc}?\s?\d[\d.,]*\s?[%\p{Sc}]?\)?$/u;
const DATE = /^\d{1,4}[-/.年]\d\d?[-/.月]\d/;
const UNIT = /^([%\p{Sc}]|[([].+[)\]])$/u;
const YEAR = /^(19|20)\d\d$/;

const kindOf = (cell: string): string =>
  DATE.test(cell) ? "date" : NUMBER.test(cell) ? "number" : "words";

const countFilled = (cells: string[] = []): number => filledCells(cells).length;

/** How many of the first rows have the same number of cells, of two or more. */
function regularity({ top }: Grid): number {
  const counts = new Map<number, number>();
  for (const { length } of top.filter((cells) => cells.length > 1)) {
    counts.set(length, (counts.get(length) ?? 0) + 1);
  }
  return Math.max(0, ...counts.values());
}

/** A comma is the likeliest to be part of a cell, so it loses a draw, unless nothing divides. */
function chooseGrid(grids: Grid[]): Grid | undefined {
  const [best] = grids.toReversed().sort((a, b) => regularity(b) - regularity(a));
  return best && regularity(best) > Math.min(best.top.length - 1, 1) ? best : grids[0];
}

/** What each column holds below a row, where all its cells agree. */
function kindsBelow(top: string[][], index: number): (string | undefined)[] {
  const below = top.slice(index + 1);
  return (top[index] ?? []).map((_, column) => {
    const cells = filledCells(below.map((row) => row[column] ?? ""));
    const kinds = new Set(cells.filter((cell) => !isAbsent(cell)).map(kindOf));
    return kinds.size === 1 ? [...kinds][0] : undefined;
  });
}

/** In a row of only words, those that stand above numbers or dates. */
function captionsIn(top: string[][], index: number): string[] {
  const cells = top[index] ?? [];
  const isWord = (cell: string): boolean => kindOf(cell) === "words" && !isAbsent(cell);
  if (!filledCells(cells).every(isWord)) return [];
  const kinds = kindsBelow(top, index);
  return filledCells(cells.filter((_, at) => kinds[at] && kinds[at] !== "words"));
}

/** The first row that fills most columns or names some, unless a fuller one below it plainly is the header. */
function headerIndex(top: string[][]): number {
  const most = Math.max(...top.map(countFilled));
  const first = top.findIndex((cells, index) => {
    const filled = countFilled(cells);
    const isApart = hasCaption(cells) || countFilled(top[index + 1]) === 0;
    const isTitle =
      isApart && (filled < most || most === 1) && top.slice(index + 2).some(countFilled);
    return !isTitle && (filled > most / 2 || (filled > 1 && captionsIn(top, index).length > 0));
  });
  const fuller = top.findIndex(
    (cells, index) =>
      index > first &&
      countFilled(cells) > countFilled(top[first]) &&
      captionsIn(top, index).length > 0,
  );
  return fuller === -1 ? first : fuller;
}

function checkTitle(grid: Grid, header: Header): void {
  const above = grid.top.slice(0, header.number - 1);
  const isTabular = (cells: string[] = []): boolean => countFilled(cells) > 1 && !hasCaption(cells);
  const row = above.findIndex((cells, index) => {
    const next = above[index + 1];
    const isEarlierHeader =
      countFilled(cells) > 0 && filledCells(cells).every((cell) => header.cells.includes(cell));
    return isEarlierHeader ? countFilled(next) > 0 : isTabular(cells) && isTabular(next);
  });
  if (row !== -1) throw dataAboveHeader(grid, row + 1, header);
}

/** A heading that is just like the cells below it is one of them. Years and series are headings. */
function checkIsHeader({ file, top }: Grid, { number, cells }: Header): void {
  const kinds = kindsBelow(top, number - 1);
  const alike = cells.filter((cell, at) => kindOf(cell) !== "words" && kindOf(cell) === kinds[at]);
  const isSeries =
    alike.length > 2 && alike.every((cell, at) => Number(cell) === Number(alike[0]) + at);
  if (isSeries || alike.every((cell) => YEAR.test(cell))) return;
  throw new UsageError(
    `${file}, row ${number}: this looks like data, as it has ${shown(alike[0])}. Put a row that names the columns above it or, if it is that row, add --header-row ${number}.`,
  );
}

/** A second row of headings, or one of units, would turn every column into text. */
function checkOneHeader({ file, top }: Grid, { number }: Header): void {
  const captions = captionsIn(top, number);
  if (new Set(captions).size < 2 && !captions.some((cell) => UNIT.test(cell))) return;
  throw new UsageError(
    `${file}, row ${number + 1}: this looks like more of the header, as it has ${shown(captions[0])} above numbers or dates. Join the two rows or, if it is a record, add --header-row ${number}.`,
  );
}

export function findTable(
  grids: Grid[],
  givenRow: number | undefined,
): { grid: Grid; header: Header } {
  const grid = chooseGrid(grids);
  const number = givenRow ?? headerIndex(grid?.top ?? []) + 1;
  const cells = grid?.top[number - 1];
  if (!grid || !cells || countFilled(cells) === 0) {
    throw new UsageError(
      `${grid?.file}: there is no header. Start the file with a row that names its columns.`,
    );
  }
  const header = { number, cells };
  if (givenRow === undefined) {
    checkTitle(grid, header);
    checkIsHeader(grid, header);
    checkOneHeader(grid, header);
  }
  return { grid, header };
}
