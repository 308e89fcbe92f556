// What a file holds: itself, or the sheets of a workbook.
import { statSync } from "node:fs";
import path from "node:path";
import type { SheetFlags } from "../../../settings/sheet-flags.ts";
import { UsageError } from "../../../system/errors.ts";
import { csvGrids } from "./csv.ts";
import type { Grid } from "./sheet.ts";
import { readStart } from "./text.ts";

export interface Part {
  file: string;
  /** Its name in a workbook. */
  sheet?: string;
  /** What it may be called, the best first. */
  names: string[];
  /** The ways to cut it into cells. JSON has none. */
  grids: Grid[];
  /** The beginning of a file of text. */
  start: string;
}

const WORKBOOK = /\.xls[xm]$/i;
const OTHER_WORKBOOK = /\.(xlsb?|ods|numbers)$/i;
const JSON_FILE = /\.(jsonl?|ndjson)$/i;
const UNNAMED_SHEET =
  /^(sheet|tabelle|feuil|hoja|foglio|planilha|blad|arkusz|лист|工作表|シート|시트) ?\d*$/i;

function checkFile(file: string): void {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) throw new UsageError(`${file}: there is no such file.`);
  if (!stats.isFile()) throw new UsageError(`${file}: this is not a regular file.`);
  if (OTHER_WORKBOOK.test(file)) {
    throw new UsageError(`${file}: this kind of workbook cannot be read. Save it as .xlsx first.`);
  }
}

async function sheetsOf(file: string, wanted: string[] | undefined): Promise<Part[]> {
  const { readWorkbook } = await import("./workbook.ts");
  const all = await readWorkbook(file);
  const tabs = all.filter(({ name, isHidden }) => wanted?.includes(name) ?? !isHidden);
  if (tabs.length === 0) {
    const names = all.map(({ name }) => name).join(", ");
    const problem = names
      ? `name one of its sheets with --sheet: ${names}`
      : "the workbook is empty";
    throw new UsageError(`${file}: ${problem}.`);
  }
  if (!wanted) {
    for (const { name } of all.filter(({ isHidden }) => isHidden)) {
      console.error(`Warning: ${file}: the hidden sheet ${name} is left out. --sheet takes it.`);
    }
  }

  return tabs.map(({ name, read }) => {
    const ofFile = tabs.length === 1 ? [path.parse(file).name] : [];
    const names = UNNAMED_SHEET.test(name) ? [...ofFile, name] : [name, ...ofFile];
    return { file, sheet: name, names, grids: [read()], start: "" };
  });
}

async function partsOf(file: string, { encoding, sheet }: SheetFlags): Promise<Part[]> {
  if (WORKBOOK.test(file)) return sheetsOf(file, sheet);
  const start = await readStart(file, encoding);
  const isJson = JSON_FILE.test(file) || /^\s*\{\s*"/.test(start);
  const grids = isJson ? [] : csvGrids(file, start, encoding);
  return [{ file, names: [path.parse(file).name], grids, start }];
}

export async function openFiles(files: string[], flags: SheetFlags): Promise<Part[]> {
  files.forEach(checkFile);
  const parts: Part[] = [];
  for (const file of files) parts.push(...(await partsOf(file, flags)));
  const unknown = flags.sheet?.find((name) => !parts.some(({ sheet }) => sheet === name));
  if (unknown !== undefined)
    throw new UsageError(`--sheet: no workbook has a sheet ${unknown} with cells.`);
  return parts;
}

/** How a message calls it. */
export const labelOf = ({ file, grids }: Part): string => grids[0]?.file ?? file;
