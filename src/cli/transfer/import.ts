// Adds the rows of files to a project's store: all of them, or none.
import { statSync } from "node:fs";
import type { Destination } from "../../../lib/typescript/store/transfer/messages.ts";
import type { SheetFlags } from "../../settings/sheet-flags.ts";
import type { Entity } from "../../settings/spec/domain.ts";
import { columnsOf, Headings } from "../../sources/records/sheets/columns.ts";
import { labelOf, type Part } from "../../sources/records/sheets/files.ts";
import { openSheet } from "../../sources/records/sheets/open.ts";
import { Records } from "../../sources/records/sheets/records.ts";
import { Failure, UsageError } from "../../system/errors.ts";
import { Delivery, type Source } from "./delivery.ts";
import type { ShowProgress } from "./progress.ts";
import {
  countOf,
  entityNamed,
  keysOf,
  listEntities,
  type RecordProject,
  requireEntity,
} from "./project.ts";
import { StoreProcess } from "./store-process.ts";

export interface ImportOptions extends SheetFlags {
  allowOutdated?: boolean;
  /** Each entity takes the one of these that it has. */
  upsert?: string[];
}

interface Run {
  isDryRun?: boolean | undefined;
  signal: AbortSignal;
  withProgress<Result>(work: (show: ShowProgress) => Promise<Result>): Promise<Result>;
}

/** `given` is for every file, but does not say which of a workbook's sheets is meant. */
export function entityOf(project: RecordProject, part: Part, given: string | undefined): Entity {
  const isOneOfSeveral = labelOf(part) !== part.file && part.names.length === 1;
  if (given !== undefined && !isOneOfSeveral) return requireEntity(project, given);
  if (given !== undefined) {
    throw new UsageError(`${part.file} has several sheets. With --entity, name one with --sheet.`);
  }
  const entity = part.names.map((name) => entityNamed(project, name)).find(Boolean);
  if (entity) return entity;
  const choice = isOneOfSeveral ? "Choose sheets with --sheet, and for one, add" : "Add";
  throw new UsageError(
    `${labelOf(part)} is not named after an entity. ${choice} --entity with one of: ${listEntities(project)}.`,
  );
}

function upsertKeyOf(entity: Entity, headings: Headings, given: string[]): string {
  const unique = ["id", ...entity.unique.filter(({ length }) => length === 1).flat()];
  const names = given.map((name) => headings.names()[headings.positionOf(name) ?? -1]);
  const key = unique.findLast((name) => names.includes(name));
  if (key) return key;
  throw new UsageError(
    `--upsert needs a unique field of ${entity.name}: ${unique.join(", ")}. To use another, give it \`unique: true\` in the spec and run update.`,
  );
}

export function sourceOf(part: Part, entity: Entity, options: ImportOptions): Source {
  const headings = new Headings(entity, options.skipColumn ?? []);
  const upsert = options.upsert && upsertKeyOf(entity, headings, options.upsert);
  const sheet = openSheet(part, headings, options);
  const records = new Records(sheet, columnsOf(entity), {
    ...options,
    upsert,
    absent: entity.absent,
  });
  return { part, entity, records, upsert, count: 0, updated: 0 };
}

/** In the spec's order, so that two imports take their locks in the same one. */
async function destinationsOf(
  { entities }: RecordProject,
  sources: Source[],
  show: ShowProgress,
): Promise<Destination[]> {
  const destinations = new Map<Entity, Destination>();
  for (const { entity, records, upsert } of sources) {
    const own = await records.highestId((share) => show("Reading", share));
    const highestId = Math.max(own, destinations.get(entity)?.highestId ?? 0);
    destinations.set(entity, { entity: entity.name, highestId, keys: keysOf(entity), upsert });
  }
  return entities.flatMap((entity) => destinations.get(entity) ?? []);
}

/** A file may be read more than once. Gives a function that refuses if one has changed since. */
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

/** Counts each source's rows as it goes. */
export async function importSources(
  project: RecordProject,
  sources: Source[],
  run: Run,
): Promise<void> {
  const refuseIfChanged = watchFiles(sources.map(({ part }) => part.file));
  const isRehearsal = run.isDryRun ?? false;
  const starting = StoreProcess.start(project, run.signal);
  const started = starting.catch(() => undefined);
  try {
    const store = await run.withProgress(async (show) => {
      const destinations = await destinationsOf(project, sources, show);
      show("Opening the store", 0);
      const store = await starting;
      await store.ask({ do: "import", destinations, isRehearsal });
      const delivery = new Delivery(store, sources, show);
      await delivery.deliver();
      refuseIfChanged();
      delivery.mistakes.refuseIfAny();
      return store;
    });
    // The bar is gone by now, so that Ctrl-C cannot cut this short.
    if (!isRehearsal) await store.ask({ do: "commit" });
  } finally {
    await (await started)?.close();
  }
}

export function describeImported(
  { entity, records, count, updated, upsert }: Source,
  isDryRun: boolean,
): string {
  const { file, headerRow } = records.sheet;
  const verb = isDryRun ? "Would import" : "Imported";
  const header = headerRow > 1 ? `, below its header in row ${headerRow}` : "";
  const [added, met] = [count - updated, updated].map((number) => number.toLocaleString("en"));
  const split = upsert ? `: ${added} new, and ${met} that were there` : "";
  return `${verb} ${countOf(count, entity)} from ${file}${header}${split}.`;
}
