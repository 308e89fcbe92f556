// Opens a file as the rows of an entity.
import { statSync } from "node:fs";
import { UsageError } from "../../../system/errors.ts";
import { type Conventions, mayBeValueOf } from "./cells.ts";
import { type Headings, isExported } from "./columns.ts";
import { csvGrids } from "./csv.ts";
import { checkTitle, findHeader } from "./header.ts";
import { jsonSheet } from "./json.ts";
import type { Mistakes } from "./mistakes.ts";
import type { Batch, Cell, Grid, Row, Sheet } from "./sheet.ts";
import { type Table, tableRows } from "./table.ts";
import { readStart } from "./text.ts";

/** What the user says of how the files are written. */
export interface SheetOptions extends Conventions {
  encoding?: string;
  skipColumn?: string[];
  headerRow?: number;
  trustQuotes?: boolean;
}

const WORKBOOK = /\.(xlsx?|xlsm|ods|numbers)$/i;
const JSON_FILE = /\.(jsonl?|ndjson)$/i;

export function checkFile(file: string): void {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) throw new UsageError(`${file}: there is no such file.`);
  if (!stats.isFile()) throw new UsageError(`${file}: this is not a regular file.`);
  if (WORKBOOK.test(file)) {
    throw new UsageError(`${file}: this is a workbook. Save its sheet as "CSV UTF-8" first.`);
  }
}

/** `grids` are the ways to read one file. */
export function gridSheet(grids: Grid[], headings: Headings, options: SheetOptions): Sheet {
  const found = findHeader(grids, headings, options.headerRow);
  if (!found) {
    throw new UsageError(
      `${grids[0]?.file}: there is no header. Start the file with a row that names its columns, from: ${headings.names().join(", ")}.`,
    );
  }
  const { grid, header } = found;
  const { file, separator } = grid;
  const { columns } = headings;
  const matches = headings.match(header.cells);
  const sources = columns.map((_, at) => matches.findIndex(({ position }) => position === at));
  const byColumn = <Content>(cells: Content[]) =>
    sources.map((source) => (source === -1 ? undefined : cells[source]));
  const mayBeExported = isExported(byColumn(header.cells), columns.length);
  const tests = columns.map((field) => mayBeValueOf(field, options));

  const table: Table = {
    grid,
    header,
    takesUnnamed: (index) => matches[index]?.isSkipped || matches[index]?.position !== undefined,
    isRecord: (cells) =>
      byColumn(cells).every((cell, at) => sources[at] === -1 || tests[at]?.(cell)),
    isExported: (cells: Cell[]) => mayBeExported && isExported(byColumn(cells), columns.length),
    trustsQuotes: options.trustQuotes ?? false,
  };
  if (options.headerRow === undefined) checkTitle(table, headings);

  async function* rows(mistakes: Mistakes): AsyncGenerator<Batch<Row<unknown>>> {
    for (const [index, { problem: message }] of matches.entries()) {
      if (message) mistakes.add({ file, row: header.number, column: header.cells[index], message });
    }
    for await (const { rows, share } of tableRows(table, mistakes)) {
      yield { rows: rows.map(({ number, cells }) => ({ number, cells: byColumn(cells) })), share };
    }
  }

  const format = separator === undefined ? "workbook" : "csv";
  return {
    file,
    format,
    separator,
    headings: byColumn(header.cells),
    headerRow: header.number,
    rows,
  };
}

export async function openSheet(
  file: string,
  headings: Headings,
  options: SheetOptions,
): Promise<Sheet> {
  const { encoding } = options;
  const start = await readStart(file, encoding);
  const isJson = JSON_FILE.test(file) || /^\s*\{\s*"/.test(start);
  if (isJson) return jsonSheet(file, start, headings, encoding);
  return gridSheet(csvGrids(file, start, encoding), headings, options);
}
