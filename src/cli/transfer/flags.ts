// The flags that say how a file is written.
import { type Command, InvalidArgumentError, Option } from "commander";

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

const collect = (heading: string, earlier: string[] = []): string[] => [...earlier, heading];

export function addSheetOptions(command: Command): Command {
  return command
    .option("--skip-column <heading>", "leave out a column; repeat it", collect)
    .option("--header-row <number>", "the header's row; those above it are left out", parseRow)
    .addOption(new Option("--date-order <order>", "how to read 01/02/2030").choices(["dmy", "mdy"]))
    .addOption(new Option("--decimal <mark>", "how to read 1,234").choices(["point", "comma"]))
    .option("--time-zone <name>", "for times that have none, such as Europe/Paris", parseTimeZone)
    .option("--encoding <name>", "that the file was saved in (default: UTF-8)", parseEncoding)
    .option("--trust-quotes", "take a quoted cell as written, even if its lines look like rows");
}
