import { Command } from "commander";
import { addSheetOptions, collect } from "../../settings/sheet-flags.ts";
import { openFiles } from "../../sources/records/sheets/files.ts";
import { typedPath } from "../../system/disk/files.ts";
import { needlessYes } from "../../system/terminal/interactive.ts";
import { catchInterruption } from "../../system/terminal/interruption.ts";
import type { Source } from "../transfer/delivery.ts";
import {
  describeImported,
  entityOf,
  type ImportOptions,
  importSources,
  sourceOf,
} from "../transfer/import.ts";
import { withProgress } from "../transfer/progress.ts";
import { loadRecordProject } from "../transfer/project.ts";

interface Flags extends ImportOptions {
  entity?: string;
  dir?: string;
  dryRun?: boolean;
  json?: boolean;
}

function printJson(sources: Source[], dryRun: boolean): void {
  const files = sources.map(
    ({ part: { file, sheet }, entity, records, count, upsert, updated }) => ({
      file,
      sheet,
      entity: entity.name,
      count,
      ...(upsert && { added: count - updated, updated }),
      skippedRows: Math.max(records.sheet.headerRow - 1, 0),
    }),
  );
  const count = files.reduce((sum, file) => sum + file.count, 0);
  console.log(JSON.stringify({ dryRun, count, files }));
}

function printSummary(sources: Source[], dryRun: boolean): void {
  for (const source of sources) console.log(describeImported(source, dryRun));
  if (dryRun) console.log("Found no mistakes. Nothing was stored.");
}

const base = new Command()
  .description("Add the rows of CSV, .xlsx or JSON files to a project's records: all, or none.")
  .argument("<file...>", "files that refer to each other go in one import")
  .option("--entity <name>", "what the rows are (default: the entity that the file is named after)")
  .option("--dir <dir>", "a generated project (default: this folder)")
  .option(
    "--upsert <field>",
    "update the records that have the same value of this unique field",
    collect,
  )
  .option("--dry-run", "report every mistake; change nothing");

export const command = addSheetOptions(base)
  .option("--allow-outdated", "take exported records that are older than a bound or `required`")
  .option("--json", "print one JSON object")
  .addOption(needlessYes())
  .action(async (given: string[], flags: Flags) => {
    const project = loadRecordProject(typedPath(flags.dir ?? "."));
    const files = given.map((file) => (file.startsWith("~") ? typedPath(file) : file));
    const parts = await openFiles(files, flags);
    const sources = parts.map((part) =>
      sourceOf(part, entityOf(project, part, flags.entity), flags),
    );

    const interruption = catchInterruption();
    await importSources(project, sources, {
      isDryRun: flags.dryRun,
      signal: interruption.signal,
      withProgress: (work) => withProgress(interruption, work),
    });
    const print = flags.json ? printJson : printSummary;
    print(sources, flags.dryRun ?? false);
  });
