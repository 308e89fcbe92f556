// A file as rows of cells, before any cell is understood. Rows come in batches and can be read
// again, so that no file is in memory whole.
import type { Mistakes } from "./mistakes.ts";
import type { Amount } from "./units.ts";

export interface Row<Content> {
  /** As a spreadsheet counts: the first row is 1, and empty rows count. */
  number: number;
  cells: Content[];
}

export interface Batch<Item> {
  rows: Item[];
  /** How much of the file has been read, from 0 to 1. */
  share: number;
}

export type Cell = string | number | Amount;

/** One way to cut a file into cells. */
export interface Grid {
  file: string;
  /** What stands between the cells of a CSV file. */
  separator?: string;
  /** The first rows, among which the header is. */
  top: string[][];
  rowsBelow(header: Header): AsyncIterable<Batch<Row<Cell>>>;
}

export type Header = Row<string>;

/** A file whose columns are matched to an entity's. */
export interface Sheet {
  file: string;
  format: "csv" | "json" | "workbook";
  separator?: string | undefined;
  /** The file's own spelling of each of the entity's columns that it has. */
  headings: (string | undefined)[];
  /** Zero for JSON, where each row names its own columns. */
  headerRow: number;
  /** Cells are by the position of the entity's column, and undefined where the file lacks it. */
  rows(mistakes: Mistakes): AsyncIterable<Batch<Row<unknown>>>;
}

/** Learns from the cells of a column how to read those of them that leave it open. */
export interface Survey {
  isOpen(cell: string): boolean;
  see(cell: string): void;
}

export const ROWS_TO_SEARCH = 50;

export const isBlank = (cell: unknown): boolean =>
  cell === undefined || cell === null || (typeof cell === "string" && cell.trim() === "");

export const filledCells = <Content>(cells: Content[]): Content[] =>
  cells.filter((cell) => !isBlank(cell));

/** Without the empty cells at its end. */
export const widthOf = (cells: unknown[]): number =>
  cells.findLastIndex((cell) => !isBlank(cell)) + 1;
