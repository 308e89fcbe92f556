// Stores records that have passed every check.
import type { Entity } from "../../settings/spec/domain.ts";
import { batchesOf, type Engine, type Layout, type NewRow } from "./engine.ts";
import type { ProgressBar } from "./progress.ts";
import type { NewRecord } from "./records.ts";
import { searchTextOf, toStored } from "./stored-values.ts";

const BATCH_SIZE = 2000;

/** Gives each record that has no id one above all others, and puts them in the order of their ids. */
function numbered(records: NewRecord[], lastStoredId: number): { id: number; values: unknown[] }[] {
  let lastId = records.reduce(
    (last, { values }) => Math.max(last, Number(values[0] ?? 0)),
    lastStoredId,
  );
  return records
    .map(({ values }) => {
      if (values[0] !== undefined) return { id: Number(values[0]), values };
      lastId += 1;
      return { id: lastId, values };
    })
    .sort((a, b) => a.id - b.id);
}

/** A `Date` has no leap second. */
const toTimestamp = (value: unknown): string =>
  new Date(String(value).replace(":60", ":59")).toISOString();

function rowMaker({ fields }: Entity, { types, defaults = {}, search, filters }: Layout) {
  const now = new Date().toISOString();
  const names = Object.keys(types);
  const searched = search.map((name) => names.indexOf(name));
  const listFilters = filters.filter((name) => types[name]?.startsWith("array"));
  const readers = names.map((name): ((values: unknown[]) => unknown) => {
    const index = fields.findIndex((field) => field.name === name);
    const field = fields[index];
    if (field) return (values) => toStored(field, values[index + 1]);
    // The column of a removed field gets its default, as it does on create.
    return () => (Object.hasOwn(defaults, name) ? defaults[name] : null);
  });

  return ({ id, values }: { id: number; values: unknown[] }): NewRow => {
    const [created, updated] = values.slice(-2);
    const stamps = [created ?? updated ?? now, updated ?? created ?? now];
    const stored = readers.map((read) => read(values));
    return {
      id,
      values: [...stamps.map((stamp) => (stamp === now ? now : toTimestamp(stamp))), ...stored],
      searchText: searchTextOf(searched.map((index) => stored[index])),
      items: listFilters.flatMap((field) => {
        const distinct = new Set([stored[names.indexOf(field)] ?? []].flat());
        return [...distinct].map((value) => ({ field, value: String(value) }));
      }),
    };
  };
}

export async function insertRecords(
  engine: Engine,
  { entity, layout }: { entity: Entity; layout: Layout },
  records: NewRecord[],
  progress: ProgressBar,
): Promise<void> {
  if (records.length === 0) return;
  const lastStoredId = await engine.lastId(entity);
  const inOrder = numbered(records, lastStoredId);
  const toRow = rowMaker(entity, layout);

  let stored = 0;
  for (const batch of batchesOf(inOrder, BATCH_SIZE)) {
    await engine.insert(entity, layout, batch.map(toRow));
    stored += batch.length;
    progress.show(`Storing ${entity.nouns}`, stored / records.length);
  }
  await engine.finishInserting(entity, Math.max(lastStoredId, inOrder.at(-1)?.id ?? 0));
}
