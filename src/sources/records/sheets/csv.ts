// Cuts CSV into cells as spreadsheets save it: with any usual separator, and a title of any shape.
import { pipeline } from "node:stream";
import { CsvError, type Options, parse } from "csv-parse";
import { parse as parseWhole } from "csv-parse/sync";
import { UsageError } from "../../../system/errors.ts";
import { shown } from "./mistakes.ts";
import { type Batch, type Grid, type Header, ROWS_TO_SEARCH, type Row } from "./sheet.ts";
import { MAX_ROW_MEBIBYTES, type Piece, readText } from "./text.ts";

const SEPARATORS = [",", ";", "\t", "|"];

/** Spaces around a cell are dropped, unless they stand within its quotes. */
const OPTIONS: Options = {
  record_delimiter: ["\r\n", "\n", "\r"],
  relax_column_count: true,
  trim: true,
  max_record_size: MAX_ROW_MEBIBYTES * 2 ** 20,
};

/** The first rows, and the byte at which each ends. A title may have quotes anywhere. */
function readTop(start: string, delimiter: string): { top: string[][]; ends: number[] } {
  const top: string[][] = [];
  const ends: number[] = [];
  function keep(cells: string[], { bytes }: { bytes: number }): null {
    top.push(cells);
    ends.push(bytes);
    return null;
  }

  const options = { ...OPTIONS, delimiter, relax_quotes: true, to: ROWS_TO_SEARCH };
  try {
    parseWhole(start, { ...options, on_record: keep });
  } catch (error) {
    // With the wrong separator, quotes are in the wrong places. The rows before that still count.
    if (!(error instanceof CsvError)) throw error;
  }
  return { top, ends };
}

function misquoted(file: string, header: Header, error: CsvError): UsageError {
  const heading = header.cells[Number(error.index)];
  const row = header.number + Number(error.records) + 1;
  const place = `${file}, row ${row}${heading ? `, column ${shown(heading)}` : ""}`;
  const isLong = error.code === "CSV_MAX_RECORD_SIZE";
  const limit = isLong ? `the row is over the limit of ${MAX_ROW_MEBIBYTES} MiB, or ` : "";
  return new UsageError(
    `${place}: ${limit}a quotation mark is out of place or never closed. A cell that holds one must be in quotes, with each mark doubled. Nothing was stored.`,
  );
}

async function* readRows(
  pieces: AsyncIterable<Piece>,
  { offset, delimiter, header }: { offset: number; delimiter: string; header: Header },
): AsyncGenerator<Batch<Row<string>>> {
  let share = 0;
  async function* bytesBelowHeader(): AsyncGenerator<Buffer> {
    let toSkip = offset;
    for await (const piece of pieces) {
      const bytes = Buffer.from(piece.text);
      share = piece.share;
      yield bytes.subarray(toSkip);
      toSkip = Math.max(toSkip - bytes.length, 0);
    }
  }

  // An error reaches the loop below, so the callback has nothing to do.
  const parser = pipeline(bytesBelowHeader(), parse({ ...OPTIONS, delimiter }), () => {});
  let number = header.number;
  for await (const first of parser) {
    const rows: Row<string>[] = [];
    for (let cells = first; cells !== null; cells = parser.read()) {
      number += 1;
      rows.push({ number, cells });
    }
    yield { rows, share };
  }
}

/** The file as it would read with each separator. `start` is the beginning of its text. */
export function csvGrids(file: string, start: string, encoding: string | undefined): Grid[] {
  return SEPARATORS.map((delimiter) => {
    const { top, ends } = readTop(start, delimiter);
    async function* rowsBelow(header: Header): AsyncGenerator<Batch<Row<string>>> {
      const offset = ends[header.number - 1] ?? 0;
      try {
        yield* readRows(readText(file, encoding), { offset, delimiter, header });
      } catch (error) {
        throw error instanceof CsvError ? misquoted(file, header, error) : error;
      }
    }
    return { file, separator: delimiter, top, rowsBelow };
  });
}
