import { fstatSync, statSync } from "node:fs";
import path from "node:path";
import { Command, Option } from "commander";
import type { Entity } from "../../settings/spec/domain.ts";
import { columnsOf } from "../../sources/records/sheets/columns.ts";
import {
  csvFormat,
  type Format,
  jsonLinesFormat,
  jsonReportFormat,
} from "../../sources/records/sheets/write-formats.ts";
import { typedPath } from "../../system/disk/files.ts";
import { UsageError } from "../../system/errors.ts";
import { needlessYes } from "../../system/terminal/interactive.ts";
import { catchInterruption } from "../../system/terminal/interruption.ts";
import { exportToFile, exportToStdout } from "../transfer/export.ts";
import { withProgress } from "../transfer/progress.ts";
import { countOf, loadRecordProject, requireEntity } from "../transfer/project.ts";

interface Flags {
  entity?: string;
  format?: "csv" | "jsonl";
  output?: string;
  dir?: string;
  json?: boolean;
}

/** Without it, Excel takes a file for its system's legacy encoding. */
const BYTE_ORDER_MARK = "\uFEFF";

function formatOf(entity: Entity, { format, output, json }: Flags): Format {
  const columns = columnsOf(entity);
  if (json && output === undefined) return jsonReportFormat(columns, entity.name);
  const isJsonFile = /\.(jsonl|ndjson)$/i.test(output ?? "");
  if (format ? format === "jsonl" : isJsonFile) return jsonLinesFormat(columns);
  const csv = csvFormat(columns);
  return output === undefined ? csv : { ...csv, start: BYTE_ORDER_MARK + csv.start };
}

function outputFile(given: string): string {
  const file = typedPath(given);
  const folder = path.dirname(file);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UsageError(`--output: there is no folder ${folder}.`);
  }
  if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) {
    throw new UsageError(`--output: ${file} is not a regular file.`);
  }
  return file;
}

export const command = new Command()
  .description("Print all records of an entity, with their ids and timestamps.")
  .option("--entity <name>", "whose records")
  .addOption(
    new Option("--format <format>", "default: csv, or jsonl for a file of that name").choices([
      "csv",
      "jsonl",
    ]),
  )
  .option("-o, --output <file>", "write this file instead of printing")
  .option("--dir <dir>", "a generated project (default: this folder)")
  .option("--json", "print one JSON object")
  .addOption(needlessYes())
  .action(async (flags: Flags) => {
    const project = loadRecordProject(typedPath(flags.dir ?? "."));
    const entity = requireEntity(project, flags.entity);
    const file = flags.output === undefined ? undefined : outputFile(flags.output);
    const interruption = catchInterruption();
    const request = {
      project,
      entity,
      format: formatOf(entity, flags),
      signal: interruption.signal,
    };

    if (file === undefined) {
      // A terminal or a pager needs the screen and the keyboard for itself.
      if (!fstatSync(process.stdout.fd).isFile()) return exportToStdout({ ...request, show() {} });
      return withProgress(interruption, (show) => exportToStdout({ ...request, show }));
    }
    const count = await withProgress(interruption, (show) =>
      exportToFile({ ...request, show }, file),
    );
    const summary = `Exported ${countOf(count, entity)} to ${flags.output}.`;
    console.log(flags.json ? JSON.stringify({ entity: entity.name, count, file }) : summary);
  });
