// Reads records. There is a table for each entity, and a column for each field.
import type { Page } from "../mcp/index.ts";
import type { Db, Dialect, Row, Selection } from "./engine.ts";
import { blameNewerSpec, checkLayout, isUnderstood, understoodValues } from "./newer-spec.ts";
import { idBeforePage, notFound, searchWords, toPage } from "./records.ts";
import type { Entity, Fields, Paging, StoredRecord } from "./types.ts";
import { allToStored, fromStored } from "./values.ts";

/** Reads are the commonest calls, so these texts are made once for each entity. */
type Texts = { select: string; selectById: string };
const textsByDialect = new WeakMap<Dialect, WeakMap<Entity, Texts>>();

/** PostgreSQL gives a date, and SQLite its text. */
export function timeOf(selected: unknown): string {
  return selected instanceof Date ? selected.toISOString() : String(selected);
}

/** By name, because a prepared `*` may keep its old columns after another server's migration. */
export function columnsOf({ quote }: Dialect, entity: Entity): string {
  const names = ["id", ...Object.keys(entity.fields), "created_at", "updated_at"];
  return names.map((name) => `record.${quote(name)} AS "${name}"`).join(", ");
}

export function toRecord(dialect: Dialect, entity: Entity, row: Row): StoredRecord {
  const record: Fields = { id: row.id };
  for (const [name, { type }] of Object.entries(entity.fields)) {
    const selected = row[name];
    if (selected === null) {
      continue;
    }
    const stored = type === "array" ? dialect.readList(selected) : selected;
    record[name] = type === "boolean" ? Boolean(stored) : fromStored(entity, name, stored);
  }
  record.created_at = timeOf(row.created_at);
  record.updated_at = timeOf(row.updated_at);
  return record as StoredRecord;
}

function textsOf(db: Db, entity: Entity): Texts {
  const cache = textsByDialect.get(db.dialect) ?? new WeakMap<Entity, Texts>();
  let texts = cache.get(entity);
  if (!texts) {
    const select = `SELECT ${isUnderstood(db)} AS _understood, ${columnsOf(db.dialect, entity)}`;
    const selectById = `${select} FROM ${db.dialect.quote(entity.name)} record WHERE id = ?`;
    texts = { select, selectById };
    textsByDialect.set(db.dialect, cache.set(entity, texts));
  }
  return texts;
}

/** A newer spec may be why a statement fails or finds nothing, so those cases look at it too. */
async function selectRecords(db: Db, entity: Entity, text: string, values: unknown[]) {
  const rows = await db
    .sql(text, ...understoodValues(entity), ...values)
    .catch((error) => blameNewerSpec(db, entity, error));
  if (!rows[0]?._understood) {
    await checkLayout(db, entity);
  }
  return rows.map((row) => toRecord(db.dialect, entity, row));
}

/** `lock` is one of the dialect's `rowLocks`. */
export async function readRecord(
  db: Db,
  entity: Entity,
  id: number,
  lock = "",
): Promise<StoredRecord> {
  const [record] = await selectRecords(db, entity, textsOf(db, entity).selectById + lock, [id]);
  if (!record) {
    throw notFound(entity.name, id);
  }
  return record;
}

async function readPage(
  db: Db,
  entity: Entity,
  { from, conditions, idColumn }: Selection,
  paging: Paging,
): Promise<Page<StoredRecord>> {
  const all = [...conditions, { text: `${idColumn} < ?`, values: [BigInt(idBeforePage(paging))] }];
  const query = `${textsOf(db, entity).select} FROM ${from}
    WHERE ${all.map(({ text }) => text).join(" AND ")} ORDER BY ${idColumn} DESC LIMIT ?`;
  const values = [...all.flatMap((condition) => condition.values), paging.limit + 1];
  return toPage(entity, await selectRecords(db, entity, query, values), paging.limit);
}

export function listRecords(db: Db, entity: Entity, filters: Fields, paging: Paging) {
  const selection = db.dialect.selectByFilters(entity, allToStored(entity, filters));
  return readPage(db, entity, selection, paging);
}

export function searchRecords(db: Db, entity: Entity, query: string, paging: Paging) {
  return readPage(db, entity, db.dialect.selectByWords(entity, searchWords(query)), paging);
}

export async function idsStartingWith(
  { sql, dialect }: Db,
  entity: Entity,
  digits: string,
  limit: number,
): Promise<number[]> {
  const query = `SELECT id FROM ${dialect.quote(entity.name)}
    WHERE substr(CAST(id AS text), 1, ${digits.length}) = ? ORDER BY id LIMIT ?`;
  const rows = await sql(query, digits, limit);
  return rows.map(({ id }) => Number(id));
}
