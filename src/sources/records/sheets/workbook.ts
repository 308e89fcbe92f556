// Reads the sheets of an .xlsx file as their cells show them. A workbook is in memory whole.
import { readFileSync, statSync } from "node:fs";
import { formatValue, type Workbook, type Sheet as Worksheet } from "hucre";
import { cellRef, readXlsx } from "hucre/xlsx";
import { UsageError } from "../../../system/errors.ts";
import {
  type Batch,
  type Cell,
  type Grid,
  type Header,
  ROWS_TO_SEARCH,
  type Row,
  widthOf,
} from "./sheet.ts";
import { Amount } from "./units.ts";

const MAX_MEBIBYTES = 50;
const BATCH_CELLS = 10_000;

/** Zeros that pad a code, as in 00123. */
const PADDED = /^0[0\\ -]+$/;
const CURRENCY = /\[\$([^\]-]+)|"\s?([A-Z]{0,3}\p{Sc}|[A-Z]{3}|[円元원])\s?"|(?<!\[)(\p{Sc})/u;
const LITERALS = /"[^"]*"|\\.|\[(?![hms]+\])[^\]]*\]/gi;

/** A formula saves 0.1 + 0.2 as 0.30000000000000004, which no spreadsheet shows. */
function withoutNoise(value: number): number {
  const rounded = Number(value.toPrecision(15));
  return !Number.isInteger(value) && rounded === Number(value.toPrecision(13)) ? rounded : value;
}

function fromNumber(value: number, format: string): Cell {
  if (PADDED.test(format) && Number.isInteger(value)) return formatValue(value, format);
  const isPercent = format.replace(LITERALS, "").includes("%");
  const unit = isPercent ? "%" : CURRENCY.exec(format)?.slice(1).find(Boolean);
  return unit ? new Amount(withoutNoise(value), unit) : withoutNoise(value);
}

/** A workbook's times have no zone. They arrive as if they were in UTC. */
function fromDate(date: Date, format: string, dayZero: number): string {
  const [day = "", time = ""] = date
    .toISOString()
    .replace(/(\.000)?Z$/, "")
    .split("T");
  const tokens = format.replace(LITERALS, "");
  if (tokens.includes("[")) {
    // The calendar of 1900 has a 29 February that never was.
    const leapDay = dayZero < Date.UTC(1900, 0) && day >= "1900-03-01" ? 24 : 0;
    return `${Math.floor((date.getTime() - dayZero) / 3_600_000) + leapDay}${time.slice(2)}`;
  }
  if (!/[dye]/i.test(tokens) && date.getTime() - dayZero < 86_400_000) return time;
  return time === "00:00:00" ? day : `${day} ${time}`;
}

function readCells(file: string, sheet: Worksheet, dayZero: number): Cell[][] {
  function readCell(row: number, column: number): Cell {
    const value = sheet.rows[row]?.[column] ?? null;
    const { style, formula } = sheet.cells?.get(`${row},${column}`) ?? {};
    const refuse = (problem: string): never => {
      throw new UsageError(`${file}, cell ${cellRef(row, column)}: ${problem} Nothing was stored.`);
    };

    if (value === null && formula !== undefined) {
      refuse("the formula has no saved value. Open the workbook in a spreadsheet, and save it.");
    }
    if (typeof value === "boolean") return value ? "TRUE" : "FALSE";
    if (value instanceof Date) return fromDate(value, style?.numFmt ?? "d", dayZero);
    if (typeof value !== "number") return value?.trim() ?? "";
    if (Math.abs(value) > Number.MAX_SAFE_INTEGER && /^-?\d{15}0*[1-9]0*$/.test(String(value))) {
      refuse("the number has more digits than a workbook keeps. Enter it as text.");
    }
    return fromNumber(value, style?.numFmt ?? "");
  }

  const cells = sheet.rows.map((values, row) => values.map((_, column) => readCell(row, column)));
  // A cell that is merged downwards stands for each of its rows.
  for (const { startRow, endRow, startCol } of sheet.merges ?? []) {
    for (const row of cells.slice(startRow + 1, endRow + 1)) {
      row[startCol] = cells[startRow]?.[startCol] ?? "";
    }
  }
  return cells;
}

function toGrid(file: string, rows: Cell[][]): Grid {
  async function* rowsBelow(header: Header): AsyncGenerator<Batch<Row<Cell>>> {
    const size = Math.ceil(BATCH_CELLS / header.cells.length);
    for (let start = header.number; start < rows.length; start += size) {
      const part = rows.slice(start, start + size);
      yield {
        rows: part.map((cells, at) => ({ number: start + at + 1, cells })),
        share: start / rows.length,
      };
    }
  }
  const top = rows.slice(0, ROWS_TO_SEARCH).map((cells) => cells.map(String));
  return { file, top, rowsBelow };
}

export interface Tab {
  name: string;
  isHidden: boolean;
  /** Refuses a sheet that has a cell without a value. */
  read(): Grid;
}

/** The library cannot tell a sheet that is one chart from one that is missing, and reads neither. */
async function parse(file: string, bytes: Buffer, charts: string[]): Promise<Workbook> {
  try {
    return await readXlsx(bytes, {
      readStyles: true,
      sheets: ({ name }) => !charts.includes(name),
    });
  } catch (error) {
    const { message } = error as Error;
    const chart = /missing worksheet file for sheet "(.*)"$/s.exec(message)?.[1];
    if (chart === undefined || charts.includes(chart)) {
      throw new UsageError(`${file}: this cannot be read as a workbook (${message}).`);
    }
    console.error(`Warning: ${file}: the sheet ${chart} has no cells, and is left out.`);
    return parse(file, bytes, [...charts, chart]);
  }
}

/** The sheets that hold anything. */
export async function readWorkbook(file: string): Promise<Tab[]> {
  if (statSync(file).size > MAX_MEBIBYTES * 2 ** 20) {
    throw new UsageError(
      `${file}: a workbook may have ${MAX_MEBIBYTES} MiB. Save its sheets as CSV.`,
    );
  }
  const { sheets, dateSystem } = await parse(file, readFileSync(file), []);
  const dayZero = dateSystem === "1904" ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, 31);
  const filled = sheets.filter(({ rows }) => rows.some((cells) => widthOf(cells) > 0));
  return filled.map((sheet) => {
    const label = filled.length > 1 ? `${file} [${sheet.name}]` : file;
    return {
      name: sheet.name,
      isHidden: Boolean(sheet.hidden || sheet.veryHidden),
      read: () => toGrid(label, readCells(label, sheet, dayZero)),
    };
  });
}
