// Turns a file into text, and hands it to the reader of its format.
import { readFileSync, statSync } from "node:fs";
import { UsageError } from "../../system/errors.ts";
import { readCsv } from "./read-csv.ts";
import { readJson } from "./read-json.ts";
import type { Reading, Sheet } from "./sheet.ts";

const MAX_MEBIBYTES = 200;
const WORKBOOK = /\.(xlsx?|xlsm|ods|numbers)$/i;
const BYTE_ORDER_MARKS: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };

const JSON_FILE = /\.(jsonl?|ndjson)$/i;

/** All rows are in memory until they are stored, so the limit is for the files together. */
export function checkFiles(files: string[]): void {
  let size = 0;
  for (const file of files) {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) throw new UsageError(`${file}: there is no such file.`);
    if (!stats.isFile()) throw new UsageError(`${file}: this is not a regular file.`);
    if (WORKBOOK.test(file)) {
      throw new UsageError(`${file}: this is a workbook. Save its sheet as "CSV UTF-8" first.`);
    }
    size += stats.size;
    if (size > MAX_MEBIBYTES * 2 ** 20) {
      throw new UsageError(`${file}: an import takes at most ${MAX_MEBIBYTES} MiB. Split it.`);
    }
  }
}

function readText(file: string, given: string | undefined): string {
  const bytes = readFileSync(file);
  const encoding = given ?? BYTE_ORDER_MARKS[bytes.toString("hex", 0, 2)] ?? "UTF-8";
  const decoder = new TextDecoder(encoding, { fatal: true });
  try {
    // Unless it streams, some versions of Node read windows-1252 as Latin-1, and lose the euro sign.
    return decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {
    throw new UsageError(
      `${file}: the file is not ${encoding}. Save it as UTF-8, or name its encoding, as in --encoding windows-1252.`,
    );
  }
}

export function readSheet(reading: Reading, encoding: string | undefined): Sheet {
  const text = readText(reading.file, encoding);
  const isJson = JSON_FILE.test(reading.file) || /^\s*\{\s*"/.test(text);
  return isJson ? readJson(text, reading) : readCsv(text, reading);
}
