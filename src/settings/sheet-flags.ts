// The flags that say how a file is written.
import { type Command, InvalidArgumentError, Option } from "commander";
import { typedPath } from "../system/disk/files.ts";
import { UsageError } from "../system/errors.ts";
import { flagWords } from "./replay.ts";

export interface SheetFlags {
  sheet?: string[];
  skipColumn?: string[];
  headerRow?: number;
  dateOrder?: "dmy" | "mdy" | "ymd";
  firstYear?: number;
  decimal?: "point" | "comma";
  timeZone?: string;
  encoding?: string;
  trustQuotes?: boolean;
}

function parseTimeZone(timeZone: string): string {
  try {
    Intl.DateTimeFormat("en", { timeZone });
    return timeZone;
  } catch {
    throw new InvalidArgumentError("Use a name such as UTC or Europe/Paris.");
  }
}

function parseEncoding(name: string): string {
  try {
    return new TextDecoder(name).encoding;
  } catch {
    throw new InvalidArgumentError("Use a name such as windows-1252, gbk or shift_jis.");
  }
}

function parseRow(text: string): number {
  if (/^[1-9]\d?$/.test(text) && Number(text) <= 50) return Number(text);
  throw new InvalidArgumentError("Use a number from 1 to 50.");
}

function parseYear(text: string): number {
  if (/^[12]\d{3}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Use a year such as 1930.");
}

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const sheetOptions = (): Option[] => [
  new Option("--sheet <name>", "take only this sheet of a workbook; repeat it").argParser(collect),
  new Option("--skip-column <heading>", "leave out a column; repeat it").argParser(collect),
  new Option("--header-row <number>", "the header's row; those above it are left out").argParser(
    parseRow,
  ),
  new Option("--date-order <order>", "how to read 01/02/30").choices(["dmy", "mdy", "ymd"]),
  new Option("--first-year <year>", "the earliest that a year of two digits can be").argParser(
    parseYear,
  ),
  new Option("--decimal <mark>", "how to read 1,234").choices(["point", "comma"]),
  new Option("--time-zone <name>", "for times that have none, such as Europe/Paris").argParser(
    parseTimeZone,
  ),
  new Option("--encoding <name>", "that the file was saved in (default: UTF-8)").argParser(
    parseEncoding,
  ),
  new Option("--trust-quotes", "take a quoted cell as written, even if its lines look like rows"),
];

export function addSheetOptions(command: Command, { areHidden = false } = {}): Command {
  for (const option of sheetOptions()) command.addOption(option.hideHelp(areHidden));
  return command;
}

/** Those of a command's flags that are about its files. */
export function sheetFlagsIn(flags: SheetFlags): SheetFlags {
  const names = sheetOptions().map((option) => option.attributeName());
  return Object.fromEntries(Object.entries(flags).filter(([name]) => names.includes(name)));
}

export const fromOption = (): Option =>
  new Option(
    "--from <file...>",
    "a domain with the rows of CSV or .xlsx files; takes import's flags for them",
  ).conflicts(["domain", "spec", "entity", "field", "openapi"]);

/** Refuses a flag about files where there are none, and finds the files that start with `~`. */
export function settleFrom(flags: SheetFlags & { from?: string[] }): void {
  const [sheetFlag] = flagWords(sheetFlagsIn(flags));
  if (sheetFlag && !flags.from) throw new UsageError(`${sheetFlag} applies to --from only.`);
  flags.from &&= flags.from.map((file) => (file.startsWith("~") ? typedPath(file) : file));
}
