// A file as rows of cells, before any cell is understood.
import type { Headings } from "./columns.ts";
import type { Mistakes } from "./mistakes.ts";
import type { ProgressBar } from "./progress.ts";

export interface SheetRow {
  number: number;
  /** By the position of the entity's column. Undefined where the file does not have that column. */
  cells: unknown[];
}

export interface Sheet {
  /** What separates the cells, and nothing for JSON. */
  separator?: string;
  /** The file's own spelling of each column that it has. */
  headings: (string | undefined)[];
  /** Zero for JSON, where each row names its own columns. */
  headerRow: number;
  rows: SheetRow[];
}

/** What a format's reader works with. */
export interface Reading {
  file: string;
  headings: Headings;
  mistakes: Mistakes;
  progress: ProgressBar;
}

export const MAX_ROWS = 1_000_000;
export const TOO_MANY_ROWS = `the file is over the limit of ${MAX_ROWS.toLocaleString("en")} rows. Split it.`;
