// The statements that writes are made of, on SQLite. A transaction already holds the only lock.
import { Refusal } from "../mcp/index.ts";
import { quote } from "./database.ts";
import { type Layout, parseLayout } from "./layout.ts";
import { readRecord } from "./reads.ts";
import { notFound } from "./records.ts";
import type { Entity, Fields, Sql, StoredRecord } from "./types.ts";

/** Gives the entity's stored layout, which cannot change until the transaction ends. */
export async function lockLayout(sql: Sql, entity: Entity): Promise<Layout> {
  const [row] = await sql("SELECT layout FROM _entities WHERE name = ?", entity.name);
  if (!row) {
    throw new Refusal(`A newer version has renamed ${entity.name}. Restart this server.`);
  }
  return parseLayout(row.layout);
}

/** Refuses an id that is not there. Its row cannot change until the transaction ends. */
export async function lockRow(
  sql: Sql,
  entity: Entity,
  id: number,
  _purpose: "update" | "delete",
): Promise<void> {
  const [row] = await sql(`SELECT 1 FROM ${quote(entity.name)} WHERE id = ?`, id);
  if (!row) {
    throw notFound(entity.name, id);
  }
}

export async function insertRow(sql: Sql, entity: Entity, values: Fields): Promise<StoredRecord> {
  const now = new Date().toISOString();
  const row = { ...values, created_at: now, updated_at: now };
  const columns = Object.keys(row).map(quote);
  const insert = `INSERT INTO ${quote(entity.name)} (${columns.join(", ")})
    VALUES (${columns.map(() => "?").join(", ")}) RETURNING id`;
  const [inserted] = await sql(insert, ...Object.values(row));
  return readRecord(sql, entity, Number(inserted?.id));
}

export async function updateRow(
  sql: Sql,
  entity: Entity,
  current: StoredRecord,
  values: Fields,
): Promise<StoredRecord> {
  // Watchers look at this time, so it must differ even after two updates in one millisecond.
  const now = Math.max(Date.now(), Date.parse(current.updated_at) + 1 || 0);
  const row = { ...values, updated_at: new Date(now).toISOString() };
  const assignments = Object.keys(row).map((name) => `${quote(name)} = ?`);
  const update = `UPDATE ${quote(entity.name)} SET ${assignments.join(", ")} WHERE id = ?`;
  await sql(update, ...Object.values(row), current.id);
  return readRecord(sql, entity, current.id);
}

export async function deleteRow(sql: Sql, entity: Entity, id: number): Promise<void> {
  await sql(`DELETE FROM ${quote(entity.name)} WHERE id = ?`, id);
}

/** The watchers of a record need no word: they look at the row itself. */
export async function announceChange(
  sql: Sql,
  entity: Entity,
  _id: number,
  { isListChanged }: { isListChanged: boolean },
): Promise<void> {
  if (isListChanged) {
    await sql("UPDATE _entities SET list_version = list_version + 1 WHERE name = ?", entity.name);
  }
}
