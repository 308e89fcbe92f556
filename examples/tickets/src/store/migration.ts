// Brings the tables and indexes in line with the entities. No stored value is ever dropped.
import { quote, type TransactionOptions } from "./database.ts";
import {
  fitsIn,
  type Layout,
  listFilters,
  outdatedEntities,
  readLayouts,
  wantedLayout,
} from "./layout.ts";
import {
  changedSearchFields,
  columnFilters,
  dropUniqueIndexes,
  holdsOtherType,
  holdsRemovedValue,
  indexName,
  type LayoutChange,
  narrowedEnum,
  without,
} from "./layout-changes.ts";
import { FILTERED_ID, indexKey } from "./reads.ts";
import { ownValue } from "./records.ts";
import { indexItems, indexTexts } from "./search-index.ts";
import { claimStore, columnType, createTable, exists, saveLayout } from "./structure.ts";
import type { Entity, Sql } from "./types.ts";

/** Another server may be in the middle of the same migration. */
export const MIGRATION_OPTIONS: TransactionOptions = { lockWaitSeconds: 60 };

const BATCH_SIZE = 500;

async function addColumn(sql: Sql, { entity, to }: LayoutChange, name: string): Promise<void> {
  const table = quote(entity.name);
  const type = columnType(to.types[name]);
  // As a column's default, the value reaches every row without rewriting rows or their indexes.
  const initial = ownValue(to.defaults, name);
  const [quoted] = await sql(`SELECT quote_nullable($1::${type}) AS literal`, initial);
  await sql(`ALTER TABLE ${table} ADD COLUMN ${quote(name)} ${type} DEFAULT ${quoted?.literal}`);
  await sql(`ALTER TABLE ${table} ALTER COLUMN ${quote(name)} DROP DEFAULT`);
}

async function changeColumnType(sql: Sql, change: LayoutChange, name: string): Promise<void> {
  const { entity, from, to } = change;
  const table = quote(entity.name);
  const column = quote(name);
  const isWidened = fitsIn(String(from.types[name]), to.types[name]);
  const [used] = await sql(`SELECT 1 FROM ${table} WHERE ${column} NOTNULL LIMIT 1`);
  if (used && !isWidened) {
    throw holdsOtherType(change, name);
  }

  await sql(`DROP INDEX IF EXISTS ${indexName(entity, name)}`);
  await sql(`ALTER TABLE ${table} ALTER COLUMN ${column}
    TYPE ${columnType(to.types[name])} USING ${isWidened ? column : "NULL"}`);
}

async function checkEnumValues(sql: Sql, change: LayoutChange, name: string): Promise<void> {
  const allowed = narrowedEnum(change, name);
  if (!allowed) {
    return;
  }
  const query = `SELECT ${quote(name)} AS value FROM ${quote(change.entity.name)}
    WHERE ${quote(name)} != ALL($1) LIMIT 1`;
  const [stray] = await sql(query, allowed);
  if (stray) {
    throw holdsRemovedValue(change, name, stray.value);
  }
}

async function migrateColumns(sql: Sql, change: LayoutChange): Promise<void> {
  const { entity, from, to } = change;
  for (const name of Object.keys(entity.fields)) {
    const oldType = ownValue(from.types, name);
    if (oldType === undefined) {
      await addColumn(sql, change, name);
    } else if (oldType !== to.types[name]) {
      await changeColumnType(sql, change, name);
    } else {
      await checkEnumValues(sql, change, name);
    }
  }
}

async function migrateListItems(sql: Sql, { entity, from, to }: LayoutChange): Promise<void> {
  for (const name of without(listFilters(from), listFilters(to))) {
    await sql("DELETE FROM _mcp_list_items WHERE entity = $1 AND field = $2", entity.name, name);
  }
  for (const name of without(listFilters(to), listFilters(from))) {
    await indexItems(sql, entity, name);
  }
}

/** Indexes again only the records that have a value in a field that joined or left the search. */
async function migrateSearch(sql: Sql, change: LayoutChange): Promise<void> {
  const { entity, to } = change;
  const conditions = changedSearchFields(change).map((name) => `${quote(name)} NOTNULL`);
  if (conditions.length === 0) {
    return;
  }
  const query = `SELECT id FROM ${quote(entity.name)} WHERE ${conditions.join(" OR ")} ORDER BY id`;
  const ids = (await sql(query)).map(({ id }) => id);
  for (let start = 0; start < ids.length; start += BATCH_SIZE) {
    await indexTexts(sql, entity, to, ids.slice(start, start + BATCH_SIZE));
  }
}

async function migrateEntity(sql: Sql, entity: Entity, from: Layout | undefined): Promise<void> {
  const table = quote(entity.name);
  const to = wantedLayout(entity, from);
  if (from) {
    const change = { entity, from, to };
    await sql(`LOCK TABLE ${table}`);
    await dropUniqueIndexes(sql, entity.name, from);
    await migrateColumns(sql, change);
    await migrateListItems(sql, change);
    await migrateSearch(sql, change);
  } else {
    await createTable(sql, entity.name, to.types);
  }

  for (const name of columnFilters(to)) {
    await sql(`CREATE INDEX IF NOT EXISTS ${indexName(entity, name)}
      ON ${table} (${indexKey(quote(name), to.types[name])}, (${FILTERED_ID}))`);
  }
  await saveLayout(sql, entity.name, to);
}

/** The index needs the extension pg_trgm. Search works without it, by reading every record. */
async function createSearchIndex(sql: Sql, { name, search }: Entity): Promise<void> {
  if (search.length === 0 || (await exists(sql, `${name}:search`))) {
    return;
  }
  await sql("SAVEPOINT extension");
  try {
    // An extension serves the whole database, so it must not vanish with our schema.
    await sql("CREATE EXTENSION IF NOT EXISTS pg_trgm SCHEMA public");
    const [found] = await sql(
      "SELECT extnamespace::regnamespace AS schema FROM pg_extension WHERE extname = 'pg_trgm'",
    );
    await sql(`CREATE INDEX ${quote(`${name}:search`)} ON ${quote(name)}
      USING gin (_search ${found?.schema}.gin_trgm_ops)`);
  } catch (error) {
    await sql("ROLLBACK TO extension");
    console.error(`Search of ${name} has no index (${(error as Error).cause}).`);
  }
  await sql("RELEASE extension");
}

export async function migrate(sql: Sql, entities: Entity[]): Promise<void> {
  await claimStore(sql);
  const layouts = await readLayouts(sql);
  for (const entity of outdatedEntities(entities, layouts)) {
    await migrateEntity(sql, entity, layouts.get(entity.name));
  }
  for (const entity of entities) {
    await createSearchIndex(sql, entity);
  }
}
