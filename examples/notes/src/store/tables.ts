// Opens the store when it is first imported, and makes a table for each entity.
import { entities } from "../entities.ts";
import { transaction } from "./database.ts";
import { outdatedEntities, readLayouts, rememberLayouts } from "./layout.ts";
import { idsStartingWith, listRecords, readRecord, searchRecords } from "./reads.ts";
import { checkAgainstSpec } from "./records.ts";
import { sql, write } from "./transaction.ts";
import type { Entity, Fields, Paging, StoredRecord, Table, WriteOptions } from "./types.ts";
import { watchList, watchRecord } from "./watch.ts";

type Tables = { [Plural in keyof typeof entities]: Table<(typeof entities)[Plural]> };
type ChangesFor = (current: StoredRecord) => Fields;

// A host waits for the start, so the code that writes or migrates is loaded when it is needed.
const loadWrites = () => import("./writes.ts");

async function bringUpToDate(all: Entity[]): Promise<void> {
  let layouts = await readLayouts(sql);
  if (outdatedEntities(all, layouts).length > 0) {
    const { migrate } = await import("./migration.ts");
    await transaction((sql) => migrate(sql, all));
    layouts = await readLayouts(sql);
  }
  rememberLayouts(layouts);
}

function openTable(entity: Entity): Record<keyof Table, unknown> {
  return {
    entity,

    get: async (id: number) => checkAgainstSpec(entity, await readRecord(sql, entity, id)),
    list: (filters: Fields, paging: Paging) => listRecords(sql, entity, filters, paging),
    search: (query: string, paging: Paging) => searchRecords(sql, entity, query, paging),
    idsStartingWith: (digits: string, limit: number) => idsStartingWith(sql, entity, digits, limit),

    create(fields: Fields, options?: WriteOptions) {
      return write(async (sql) => {
        const { createRecord } = await loadWrites();
        return createRecord(sql, entity, fields);
      }, options);
    },

    update(id: number, changes: Fields | ChangesFor, options?: WriteOptions) {
      const changesFor = typeof changes === "function" ? changes : () => changes;
      return write(async (sql) => {
        const { updateRecord } = await loadWrites();
        return updateRecord(sql, entity, id, changesFor);
      }, options);
    },

    delete(id: number, options?: WriteOptions) {
      return write(async (sql) => {
        const { deleteRecord } = await loadWrites();
        return deleteRecord(sql, entity, id);
      }, options);
    },

    watch: (id: number, changed: () => void) => watchRecord(entity, id, changed),
    watchList: (changed: () => void) => watchList(entity, changed),
  };
}

await bringUpToDate(Object.values(entities));

/** Each entity's records, under its plural. */
export const tables = Object.fromEntries(
  Object.entries(entities).map(([plural, entity]) => [plural, openTable(entity)]),
) as Tables;
