import { Command } from "commander";
import { typedPath } from "../../system/disk/files.ts";
import { needlessYes } from "../../system/terminal/interactive.ts";
import { catchInterruption } from "../../system/terminal/interruption.ts";
import type { Source } from "../transfer/delivery.ts";
import { addSheetOptions } from "../transfer/flags.ts";
import { type ImportOptions, importFiles } from "../transfer/import.ts";
import { countOf, loadRecordProject } from "../transfer/project.ts";

interface Flags extends ImportOptions {
  dir?: string;
  json?: boolean;
}

function printJson(imported: Source[], dryRun: boolean): void {
  const files = imported.map(({ entity, records: { sheet }, count }) => ({
    file: sheet.file,
    entity: entity.name,
    count,
    skippedRows: Math.max(sheet.headerRow - 1, 0),
  }));
  const count = files.reduce((sum, file) => sum + file.count, 0);
  console.log(JSON.stringify({ dryRun, count, files }));
}

function printSummary(imported: Source[], dryRun: boolean): void {
  for (const { entity, records, count } of imported) {
    const { file, headerRow } = records.sheet;
    const verb = dryRun ? "Would import" : "Imported";
    const header = headerRow > 1 ? `, below its header in row ${headerRow}` : "";
    console.log(`${verb} ${countOf(count, entity)} from ${file}${header}.`);
  }
  if (dryRun) console.log("Found no mistakes. Nothing was stored.");
}

const base = new Command()
  .description("Add the rows of CSV or JSON Lines files to a project's records: all, or none.")
  .argument("<file...>", "files that refer to each other go in one import")
  .option("--entity <name>", "what the rows are (default: the entity that the file is named after)")
  .option("--dir <dir>", "a generated project (default: this folder)")
  .option("--dry-run", "report every mistake; change nothing");

export const command = addSheetOptions(base)
  .option("--allow-outdated", "take exported records that are older than a bound or `required`")
  .option("--json", "print one JSON object")
  .addOption(needlessYes())
  .action(async (given: string[], flags: Flags) => {
    const project = loadRecordProject(typedPath(flags.dir ?? "."));
    const files = given.map((file) => (file.startsWith("~") ? typedPath(file) : file));
    const imported = await importFiles(project, files, flags, catchInterruption());
    const print = flags.json ? printJson : printSummary;
    print(imported, flags.dryRun ?? false);
  });
