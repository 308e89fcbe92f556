// Opens a file as the rows of an entity.
import type { SheetFlags } from "../../../settings/sheet-flags.ts";
import { UsageError } from "../../../system/errors.ts";
import { mayBeValueOf } from "./cells.ts";
import { type Headings, isExported } from "./columns.ts";
import type { Part } from "./files.ts";
import { checkTitle, findHeader } from "./header.ts";
import { jsonSheet } from "./json.ts";
import type { Mistakes } from "./mistakes.ts";
import type { Batch, Cell, Grid, Row, Sheet } from "./sheet.ts";
import { type Table, tableRows } from "./table.ts";

function gridSheet(grids: Grid[], headings: Headings, options: SheetFlags): Sheet {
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

export function openSheet(
  { file, grids, start }: Part,
  headings: Headings,
  options: SheetFlags,
): Sheet {
  return grids.length > 0
    ? gridSheet(grids, headings, options)
    : jsonSheet(file, start, headings, options.encoding);
}
