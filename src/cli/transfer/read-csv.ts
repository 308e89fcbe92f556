// Reads CSV as spreadsheets save it: with any usual separator, and rows above the header.
import { CsvError, type Options, parse } from "csv-parse/sync";
import { UsageError } from "../../system/errors.ts";
import { shown } from "./mistakes.ts";
import { MAX_ROWS, type Reading, type Sheet, TOO_MANY_ROWS } from "./sheet.ts";

interface Header {
  separator: string;
  cells: string[];
  row: number;
  /** In bytes. */
  offset: number;
  /** How many of the entity's columns it names. */
  matches: number;
}

const SEPARATORS = [",", ";", "\t", "|"];
const ROWS_TO_SEARCH = 50;
const TOTAL_LABEL = /^((grand |sub)?totals?|sum):?$/i;

/** Spaces around a cell are dropped, unless they stand within its quotes. */
const OPTIONS: Options = {
  record_delimiter: ["\r\n", "\n", "\r"],
  relax_column_count: true,
  trim: true,
};

const isBlank = (cell: string): boolean => cell.trim() === "";

/** Each of the first rows, as it would read with this separator. */
function possibleHeaders(bytes: Buffer, separator: string, { headings }: Reading): Header[] {
  const headers: Header[] = [];
  let offset = 0;
  function consider(cells: string[], { bytes: end }: { bytes: number }): null {
    const positions = new Set(cells.map((cell) => headings.positionOf(cell)));
    positions.delete(undefined);
    headers.push({ separator, cells, row: headers.length + 1, offset, matches: positions.size });
    offset = end;
    return null;
  }

  const options = { ...OPTIONS, delimiter: separator, relax_quotes: true, to: ROWS_TO_SEARCH };
  try {
    parse(bytes, { ...options, on_record: consider });
  } catch (error) {
    // With the wrong separator, quotes are in the wrong places. The rows before that still count.
    if (!(error instanceof CsvError)) throw error;
  }
  return headers;
}

/** The row that names the most columns. Among equals, the first. */
function findHeader(bytes: Buffer, reading: Reading): Header {
  const [best] = SEPARATORS.flatMap((separator) => possibleHeaders(bytes, separator, reading)).sort(
    (a, b) => b.matches - a.matches || a.row - b.row || b.cells.length - a.cells.length,
  );
  if (best?.matches) return best;
  throw new UsageError(
    `${reading.file}: there is no header. Start the file with a row that names its columns, from: ${reading.headings.names().join(", ")}.`,
  );
}

function parseFrom(header: Header, bytes: Buffer, { file, progress }: Reading): string[][] {
  const rest = bytes.subarray(header.offset);
  let count = 0;
  function keep(cells: string[], { bytes: end }: { bytes: number }): string[] {
    count += 1;
    if (count > MAX_ROWS + 1) throw new UsageError(`${file}: ${TOO_MANY_ROWS}`);
    progress.show("Reading", end / rest.length);
    return cells;
  }

  try {
    return parse(rest, { ...OPTIONS, delimiter: header.separator, on_record: keep });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const heading = header.cells[Number(error.index)];
    const place = `${file}, row ${header.row + count}${heading ? `, column ${shown(heading)}` : ""}`;
    throw new UsageError(
      `${place}: a quotation mark is out of place or never closed. A cell that holds one must be in quotes, with each mark doubled. Nothing was stored.`,
    );
  }
}

/** For each cell of a row, the position of the entity's column that it belongs to. */
function matchColumns(
  header: Header,
  { file, headings, mistakes }: Reading,
): (number | undefined)[] {
  const positions: (number | undefined)[] = [];
  for (const column of header.cells) {
    const isIgnored = isBlank(column) || headings.isSkipped(column);
    const position = isIgnored ? undefined : headings.positionOf(column);
    const place = { file, row: header.row, column };
    if (position === undefined && !isIgnored) {
      mistakes.add({ ...place, message: headings.adviceOn(column) });
    } else if (position !== undefined && positions.includes(position)) {
      const message = `An earlier column is also ${headings.names()[position]}. Remove one.`;
      mistakes.add({ ...place, message });
    }
    positions.push(position);
  }
  return positions;
}

/** Gives a function that says why a row cannot be a record, if it cannot. */
function shapeChecker(header: Header, { headings }: Reading) {
  const width = header.cells.findLastIndex((cell) => !isBlank(cell)) + 1;
  const skipsUnnamed = headings.isSkipped("");
  const isStray = (cell: string, index: number): boolean =>
    !isBlank(cell) && (index >= header.cells.length || (!skipsUnnamed && !header.cells[index]));

  return (cells: string[]): string | undefined => {
    if (cells.length < width) {
      return `The row has only ${cells.length} of the header's ${width} cells. Complete or remove it.`;
    }
    const stray = cells.findIndex(isStray);
    if (stray !== -1) {
      const fix =
        stray < header.cells.length
          ? 'Give it one, or add --skip-column "".'
          : `Put quotes around any cell that holds ${shown(header.separator)}.`;
      return `Cell ${stray + 1}, ${shown(cells[stray])}, has no heading. ${fix}`;
    }
    if (header.matches > 1 && header.cells.every((heading, index) => heading === cells[index])) {
      return "The row repeats the header. Remove it.";
    }
  };
}

function totalsProblem(cells: string[]): string | undefined {
  const label = cells.find((cell) => !isBlank(cell)) ?? "";
  if (!TOTAL_LABEL.test(label)) return;
  return `${shown(label)} looks like a row of totals. Remove it or, if it is a record, move it up.`;
}

export function readCsv(text: string, reading: Reading): Sheet {
  const { file, mistakes } = reading;
  const bytes = Buffer.from(text);
  const header = findHeader(bytes, reading);
  const positions = matchColumns(header, reading);
  const sources = reading.headings.columns.map((_, position) => positions.indexOf(position));
  const shapeProblem = shapeChecker(header, reading);

  const filled = parseFrom(header, bytes, reading)
    .map((cells, index) => ({ number: header.row + index, cells }))
    .filter(({ cells }, index) => index > 0 && !cells.every(isBlank));
  const rows = filled.flatMap(({ number, cells }, index) => {
    const isBelowOthers = index > 0 && index === filled.length - 1;
    const message = shapeProblem(cells) ?? (isBelowOthers ? totalsProblem(cells) : undefined);
    if (!message) return { number, cells: sources.map((source) => cells[source]) };
    mistakes.add({ file, row: number, message });
    return [];
  });

  const headings = sources.map((source) => header.cells[source]);
  return { separator: header.separator, headings, headerRow: header.row, rows };
}
