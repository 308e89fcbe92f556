// Adds the rows of files to a project's store: all of them, or none.
import { statSync } from "node:fs";
import path from "node:path";
import type { Destination } from "../../../lib/typescript/store/transfer/messages.ts";
import type { Entity } from "../../settings/spec/domain.ts";
import { columnsOf, Headings } from "../../sources/records/sheets/columns.ts";
import { checkFile, openSheet, type SheetOptions } from "../../sources/records/sheets/open.ts";
import { type RecordOptions, Records } from "../../sources/records/sheets/records.ts";
import { Failure, UsageError } from "../../system/errors.ts";
import { Delivery, type Source } from "./delivery.ts";
import { type ShowProgress, withProgress } from "./progress.ts";
import { entityNamed, keysOf, listEntities, type RecordProject, requireEntity } from "./project.ts";
import { StoreProcess } from "./store-process.ts";

export interface ImportOptions extends SheetOptions, RecordOptions {
  entity?: string;
  dryRun?: boolean;
}

function entityOf(project: RecordProject, file: string, options: ImportOptions): Entity {
  if (options.entity !== undefined) return requireEntity(project, options.entity);
  const entity = entityNamed(project, path.parse(file).name);
  if (entity) return entity;
  throw new UsageError(
    `${file} is not named after an entity. Add --entity with one of: ${listEntities(project)}.`,
  );
}

async function openSource(
  project: RecordProject,
  file: string,
  options: ImportOptions,
): Promise<Source> {
  const entity = entityOf(project, file, options);
  const sheet = await openSheet(file, new Headings(entity, options.skipColumn ?? []), options);
  return { entity, records: new Records(sheet, columnsOf(entity), options), count: 0, updated: 0 };
}

/** In the spec's order, so that two imports take their locks in the same one. */
async function destinationsOf(
  { entities }: RecordProject,
  sources: Source[],
  show: ShowProgress,
): Promise<Destination[]> {
  const highestIds = new Map<Entity, number>();
  for (const { entity, records } of sources) {
    const highest = await records.highestId((share) => show("Reading", share));
    highestIds.set(entity, Math.max(highest, highestIds.get(entity) ?? 0));
  }
  return entities.flatMap((entity) => {
    const highestId = highestIds.get(entity);
    return highestId === undefined ? [] : { entity: entity.name, highestId, keys: keysOf(entity) };
  });
}

/** A file is read more than once. Gives a function that refuses if one has changed since. */
function watchFiles(files: string[]): () => void {
  const versionOf = (file: string): string => {
    const stats = statSync(file, { throwIfNoEntry: false });
    return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
  };
  const versions = files.map(versionOf);
  return () => {
    const changed = files.find((file, index) => versionOf(file) !== versions[index]);
    if (changed) throw new Failure(`${changed} changed while it was read. Nothing was stored.`);
  };
}

export async function importFiles(
  project: RecordProject,
  files: string[],
  options: ImportOptions,
  interruption: AbortController,
): Promise<Source[]> {
  files.forEach(checkFile);
  const refuseIfChanged = watchFiles(files);
  const sources: Source[] = [];
  for (const file of files) sources.push(await openSource(project, file, options));

  const { signal } = interruption;
  const isRehearsal = options.dryRun ?? false;
  const starting = StoreProcess.start(project, signal);
  const started = starting.catch(() => undefined);
  try {
    const store = await withProgress(interruption, async (show) => {
      const destinations = await destinationsOf(project, sources, show);
      show("Opening the store", 0);
      const store = await starting;
      await store.ask({
        do: "import",
        destinations,
        isRehearsal,
      });
      const delivery = new Delivery(store, sources, show);
      await delivery.deliver();
      refuseIfChanged();
      delivery.mistakes.refuseIfAny();
      return store;
    });
    // The bar is gone by now, so that Ctrl-C cannot cut this short.
    if (!isRehearsal) await store.ask({ do: "commit" });
    return sources;
  } finally {
    await (await started)?.close();
  }
}
