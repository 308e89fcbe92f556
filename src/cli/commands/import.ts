import { Command, InvalidArgumentError, Option } from "commander";
import { typedPath } from "../../system/disk/files.ts";
import { needlessYes } from "../../system/terminal/interactive.ts";
import { type ImportedFile, type ImportOptions, importFiles } from "../transfer/import.ts";
import { ProgressBar } from "../transfer/progress.ts";
import { countOf, loadRecordProject } from "../transfer/project.ts";

interface Flags extends ImportOptions {
  dir?: string;
  json?: boolean;
}

function parseTimeZone(timeZone: string): Intl.DateTimeFormat {
  try {
    return new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  } catch {
    throw new InvalidArgumentError("Use a name such as UTC or Europe/Paris.");
  }
}

function parseEncoding(name: string): string {
  try {
    return new TextDecoder(name).encoding;
  } catch {
    throw new InvalidArgumentError("Use a name such as windows-1252 or shift_jis.");
  }
}

function printJson(imported: ImportedFile[], dryRun: boolean): void {
  const files = imported.map(({ file, entity, records, skippedRows }) => ({
    file,
    entity: entity.name,
    count: records.length,
    skippedRows,
  }));
  const count = files.reduce((sum, file) => sum + file.count, 0);
  console.log(JSON.stringify({ dryRun, count, files }));
}

function printSummary(imported: ImportedFile[], dryRun: boolean): void {
  for (const { file, entity, records, skippedRows } of imported) {
    const verb = dryRun ? "Would import" : "Imported";
    const header = skippedRows > 0 ? `, below its header in row ${skippedRows + 1}` : "";
    console.log(`${verb} ${countOf(records.length, entity)} from ${file}${header}.`);
  }
  if (dryRun) console.log("Found no mistakes. Nothing was stored.");
}

export const command = new Command()
  .description("Add the rows of CSV or JSON Lines files to a project's records: all, or none.")
  .argument("<file...>", "files that refer to each other go in one import")
  .option("--entity <name>", "what the rows are (default: the entity that the file is named after)")
  .option("--dir <dir>", "a generated project (default: this folder)")
  .option("--dry-run", "report every mistake; store nothing")
  .option(
    "--skip-column <heading>",
    "leave out a column; repeat it",
    (heading: string, earlier: string[] = []) => [...earlier, heading],
  )
  .addOption(new Option("--date-order <order>", "how to read 01/02/2030").choices(["dmy", "mdy"]))
  .addOption(new Option("--decimal <mark>", "how to read 1,234").choices(["point", "comma"]))
  .option("--time-zone <name>", "for times that have none, such as Europe/Paris", parseTimeZone)
  .option("--encoding <name>", "such as windows-1252 (default: UTF-8)", parseEncoding)
  .option("--allow-outdated", "take exported records that are older than a bound or `required`")
  .option("--json", "print one JSON object")
  .addOption(needlessYes())
  .action(async (given: string[], flags: Flags) => {
    const project = loadRecordProject(typedPath(flags.dir ?? "."));
    const files = given.map((file) => (file.startsWith("~") ? typedPath(file) : file));
    const progress = new ProgressBar();
    const imported = await importFiles(project, files, flags, progress).finally(() =>
      progress.erase(),
    );
    const print = flags.json ? printJson : printSummary;
    print(imported, flags.dryRun ?? false);
  });
