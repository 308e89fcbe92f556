// Keeps each entity's table and indexes in step with the catalog. No stored value is ever dropped.
import { quote, type Row, sql, transaction, type Value } from "./database.ts";
import type { Entity } from "./entity.ts";
import { Refusal } from "./mcp/types.ts";
import { fitsIn, holdsType, holdsValue, type Layout, wantedLayout } from "./migration.ts";
import { fold, own } from "./records.ts";

const COLUMN_TYPES: Record<string, string> = { string: "TEXT", array: "TEXT", number: "REAL" };

const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

export const searchTable = (entity: Entity): string => quote(`${entity.name}:search`);

export function toColumn(value: unknown): Value {
  if (typeof value === "boolean") return Number(value);
  return Array.isArray(value) ? JSON.stringify(value) : ((value ?? null) as Value);
}

function storedLayout(entity: Entity): Layout | undefined {
  const [row] = sql("SELECT layout FROM _entities WHERE name = ?", entity.name);
  return row && JSON.parse(String(row.layout));
}

/**
 * Rewrites what search and list filters know of a record, or forgets it if it is gone.
 * It follows the stored layout, in case a newer version of this server runs beside this one.
 */
export function reindex(entity: Entity, id: number, layout = storedLayout(entity)): void {
  sql(`DELETE FROM ${searchTable(entity)} WHERE rowid = ?`, BigInt(id));
  sql("DELETE FROM _list_items WHERE entity = ? AND id = ?", entity.name, id);
  const [row] = sql(`SELECT * FROM ${quote(entity.name)} WHERE id = ?`, id);
  if (!row || !layout) return;
  for (const [name, type] of Object.entries(wantedLayout(entity, layout).types)) {
    if (fitsIn(type, layout.types[name]) || row[name] === null) continue;
    throw new Refusal(`A newer version has changed ${entity.name}.${name}. Restart this server.`);
  }
  const isList = (name: string): boolean => layout.types[name] === "array";
  const textsOf = (name: string): string[] =>
    isList(name) ? JSON.parse(String(row[name] ?? "[]")) : [String(row[name] ?? "")];
  const text = fold(layout.search.flatMap(textsOf).join("\n"));
  if (text) sql(`INSERT INTO ${searchTable(entity)} (rowid, text) VALUES (?, ?)`, BigInt(id), text);
  for (const name of layout.filters.filter(isList)) {
    for (const item of new Set(textsOf(name))) {
      sql("INSERT INTO _list_items VALUES (?, ?, ?, ?)", entity.name, name, item, id);
    }
  }
}

function migrateField(entity: Entity, name: string, from: string | undefined, to: Layout): void {
  const [table, column, type] = [quote(entity.name), quote(name), String(to.types[name])];
  const addColumn = `ALTER TABLE ${table} ADD COLUMN ${column} ${COLUMN_TYPES[type] ?? "INTEGER"}`;
  const used = (): Row[] =>
    sql(`SELECT DISTINCT ${column} AS value FROM ${table} WHERE ${column} NOTNULL`);
  if (from === undefined) {
    sql(addColumn);
    const initial = toColumn(entity.fields[name]?.default);
    if (initial !== null) sql(`UPDATE ${table} SET ${column} = ?`, initial);
  } else if (from !== type) {
    if (!fitsIn(from, type) && used().length > 0) throw holdsType(entity, name, from, to);
    sql(`DROP INDEX IF EXISTS ${quote(`${entity.name}.${name}`)}`);
    sql(`ALTER TABLE ${table} RENAME COLUMN ${column} TO _old`);
    sql(addColumn);
    sql(`UPDATE ${table} SET ${column} = _old`);
    sql(`ALTER TABLE ${table} DROP COLUMN _old`);
  }
  const allowed = own(to.enums, name);
  const stray = allowed && used().find(({ value }) => !allowed.includes(String(value)));
  if (stray) throw holdsValue(entity, name, stray.value);
  if (to.filters.includes(name) && type !== "array") {
    sql(`CREATE INDEX IF NOT EXISTS ${quote(`${entity.name}.${name}`)} ON ${table} (${column})`);
  }
}

function migrateEntity(entity: Entity): void {
  const from = storedLayout(entity);
  const to = wantedLayout(entity, from);
  const table = quote(entity.name);
  sql(`CREATE TABLE IF NOT EXISTS ${table}
    (id INTEGER PRIMARY KEY AUTOINCREMENT, created_at TEXT NOT NULL, updated_at TEXT NOT NULL)`);
  sql(`CREATE VIRTUAL TABLE IF NOT EXISTS ${searchTable(entity)}
    USING fts5(text, tokenize = 'trigram case_sensitive 1')`);
  for (const name of Object.keys(entity.fields)) {
    migrateField(entity, name, own(from?.types ?? {}, name), to);
  }
  if (!isSame([from?.search, from?.filters], [to.search, to.filters])) {
    for (const { id } of sql(`SELECT id FROM ${table}`)) reindex(entity, Number(id), to);
  }
  sql(
    "INSERT INTO _entities (name, layout) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET layout = excluded.layout",
    entity.name,
    JSON.stringify(to),
  );
}

export function migrate(entities: Entity[]): void {
  const isStale = (entity: Entity): boolean => {
    const stored = storedLayout(entity);
    return !isSame(stored, wantedLayout(entity, stored));
  };
  if (!entities.some(isStale)) return;
  transaction(() => entities.filter(isStale).forEach(migrateEntity));
}
