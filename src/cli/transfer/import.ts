// Adds the rows of files to a project's store: all of them, or none.
import path from "node:path";
import type { Entity } from "../../settings/spec/domain.ts";
import { UsageError } from "../../system/errors.ts";
import { catchInterruption } from "../../system/terminal/interruption.ts";
import { Headings } from "./columns.ts";
import { insertRecords } from "./insert.ts";
import { Mistakes } from "./mistakes.ts";
import type { ProgressBar } from "./progress.ts";
import { entityNamed, listEntities, type RecordProject, requireEntity } from "./project.ts";
import { checkFiles, readSheet } from "./read-file.ts";
import { type RecordFile, type RecordOptions, readRecords } from "./records.ts";
import { withStore } from "./store.ts";
import { checkAgainstStore } from "./store-rules.ts";

export interface ImportOptions extends RecordOptions {
  entity?: string;
  encoding?: string;
  skipColumn?: string[];
  dryRun?: boolean;
}

export interface ImportedFile extends RecordFile {
  /** How many rows above the header were passed over. */
  skippedRows: number;
}

function entityOf(project: RecordProject, file: string, options: ImportOptions): Entity {
  if (options.entity !== undefined) return requireEntity(project, options.entity);
  const entity = entityNamed(project, path.parse(file).name);
  if (entity) return entity;
  throw new UsageError(
    `${file} is not named after an entity. Add --entity with one of: ${listEntities(project)}.`,
  );
}

export async function importFiles(
  project: RecordProject,
  paths: string[],
  options: ImportOptions,
  progress: ProgressBar,
): Promise<ImportedFile[]> {
  checkFiles(paths);
  const mistakes = new Mistakes();
  const files = paths.map((file) => {
    const entity = entityOf(project, file, options);
    const headings = new Headings(entity, options.skipColumn ?? []);
    const reading = { file, headings, mistakes, progress };
    const sheet = readSheet(reading, options.encoding);
    const skippedRows = Math.max(sheet.headerRow - 1, 0);
    return { ...readRecords(entity, sheet, reading, options), skippedRows };
  });
  // In the spec's order, so that two imports take their locks in the same one.
  const entities = project.entities.filter((each) => files.some(({ entity }) => entity === each));

  progress.show("Opening the store", 0);
  await withStore(project, catchInterruption().signal, async (engine, bridge) => {
    await bridge.begin();
    const tables = [];
    for (const [index, entity] of entities.entries()) {
      progress.show("Comparing with the store", index / entities.length);
      tables.push({ entity, layout: await engine.lock(entity) });
      await checkAgainstStore({ engine, files, mistakes }, entity);
    }
    mistakes.refuseIfAny();
    if (options.dryRun) return;

    for (const table of tables) {
      const records = files.flatMap((file) => (file.entity === table.entity ? file.records : []));
      await insertRecords(engine, table, records, progress);
    }
    await bridge.commit();
  });
  return files;
}
