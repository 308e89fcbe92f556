// Brings the tables and indexes in line with the entities. No stored value is ever dropped.
import { quote } from "./database.ts";
import {
  baseType,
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
import { searchTable } from "./reads.ts";
import { ownValue } from "./records.ts";
import { indexItems, indexText } from "./search-index.ts";
import type { Entity, Sql } from "./types.ts";

const COLUMN_TYPES: Record<string, string> = { string: "TEXT", array: "TEXT", number: "REAL" };

function columnDefinition(name: string, { types }: Layout): string {
  return `${quote(name)} ${COLUMN_TYPES[baseType(types[name])] ?? "INTEGER"}`;
}

/** All columns come at once, because SQLite reads its whole schema again after each ALTER TABLE. */
async function createTable(sql: Sql, entity: Entity, layout: Layout): Promise<void> {
  const columns = Object.keys(layout.types).map((name) => columnDefinition(name, layout));
  await sql(`CREATE TABLE ${quote(entity.name)} (
    id INTEGER PRIMARY KEY AUTOINCREMENT, created_at TEXT NOT NULL, updated_at TEXT NOT NULL,
    ${columns.join(", ")})`);
  await sql(`CREATE VIRTUAL TABLE ${searchTable(entity)}
    USING fts5(text, tokenize = 'trigram case_sensitive 1')`);
}

async function addColumn(sql: Sql, { entity, to }: LayoutChange, name: string): Promise<void> {
  const table = quote(entity.name);
  await sql(`ALTER TABLE ${table} ADD COLUMN ${columnDefinition(name, to)}`);
  const initial = ownValue(to.defaults, name);
  if (initial !== undefined) {
    await sql(`UPDATE ${table} SET ${quote(name)} = ?`, initial);
  }
}

async function changeColumnType(sql: Sql, change: LayoutChange, name: string): Promise<void> {
  const { entity, from, to } = change;
  const table = quote(entity.name);
  const column = quote(name);
  const [used] = await sql(`SELECT 1 FROM ${table} WHERE ${column} NOTNULL LIMIT 1`);
  if (used && !fitsIn(String(from.types[name]), to.types[name])) {
    throw holdsOtherType(change, name);
  }

  await sql(`DROP INDEX IF EXISTS ${indexName(entity, name)}`);
  await sql(`ALTER TABLE ${table} RENAME COLUMN ${column} TO _old`);
  await sql(`ALTER TABLE ${table} ADD COLUMN ${columnDefinition(name, to)}`);
  await sql(`UPDATE ${table} SET ${column} = _old`);
  await sql(`ALTER TABLE ${table} DROP COLUMN _old`);
}

async function checkEnumValues(sql: Sql, change: LayoutChange, name: string): Promise<void> {
  const allowed = narrowedEnum(change, name);
  if (!allowed) {
    return;
  }
  const query = `SELECT ${quote(name)} AS value FROM ${quote(change.entity.name)}
    WHERE ${quote(name)} NOT IN (SELECT value FROM json_each(?)) LIMIT 1`;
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
    await sql("DELETE FROM _list_items WHERE entity = ? AND field = ?", entity.name, name);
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
  const rows = await sql(`SELECT id FROM ${quote(entity.name)} WHERE ${conditions.join(" OR ")}`);
  for (const { id } of rows) {
    await indexText(sql, entity, to, Number(id));
  }
}

async function migrateEntity(sql: Sql, entity: Entity, from: Layout | undefined): Promise<void> {
  const to = wantedLayout(entity, from);
  if (from) {
    const change = { entity, from, to };
    await dropUniqueIndexes(sql, entity.name, from);
    await migrateColumns(sql, change);
    await migrateListItems(sql, change);
    await migrateSearch(sql, change);
  } else {
    await createTable(sql, entity, to);
  }

  for (const name of columnFilters(to)) {
    await sql(`CREATE INDEX IF NOT EXISTS ${indexName(entity, name)}
      ON ${quote(entity.name)} (${quote(name)})`);
  }
  const save = `INSERT INTO _entities (name, layout) VALUES (?, ?)
    ON CONFLICT (name) DO UPDATE SET layout = excluded.layout`;
  await sql(save, entity.name, JSON.stringify(to));
}

export async function migrate(sql: Sql, entities: Entity[]): Promise<void> {
  const layouts = await readLayouts(sql);
  for (const entity of outdatedEntities(entities, layouts)) {
    await migrateEntity(sql, entity, layouts.get(entity.name));
  }
}
