// The statements that writes are made of, on PostgreSQL.
import { quote } from "./database.ts";
import { type Layout, parseLayout } from "./layout.ts";
import { columnsOf, toRecord } from "./reads.ts";
import { notFound } from "./records.ts";
import type { Entity, Fields, Sql, StoredRecord } from "./types.ts";
import { announce, listTopic, recordTopic } from "./watch.ts";

/** An update lets others go on referring to the record. */
const ROW_LOCKS = { update: "FOR NO KEY UPDATE", delete: "FOR UPDATE" };

/** Gives the entity's stored layout, which cannot change until the transaction ends. */
export async function lockLayout(sql: Sql, entity: Entity): Promise<Layout> {
  // This holds up a migration, and no other write.
  await sql(`LOCK TABLE ${quote(entity.name)} IN ROW EXCLUSIVE MODE`);
  const [row] = await sql("SELECT layout::text FROM _mcp_entities WHERE name = $1", entity.name);
  return parseLayout(row?.layout);
}

/** Refuses an id that is not there. Its row cannot change until the transaction ends. */
export async function lockRow(
  sql: Sql,
  entity: Entity,
  id: number,
  purpose: keyof typeof ROW_LOCKS,
): Promise<void> {
  const query = `SELECT 1 FROM ${quote(entity.name)} WHERE id = $1 ${ROW_LOCKS[purpose]}`;
  const [row] = await sql(query, id);
  if (!row) {
    throw notFound(entity.name, id);
  }
}

export async function insertRow(sql: Sql, entity: Entity, values: Fields): Promise<StoredRecord> {
  const columns = Object.keys(values).map(quote);
  const placeholders = columns.map((_, index) => `$${index + 1}`);
  const insert = `INSERT INTO ${quote(entity.name)} AS record (${columns.join(", ")})
    VALUES (${placeholders.join(", ")}) RETURNING ${columnsOf(entity)}`;
  const [row] = await sql(insert, ...Object.values(values));
  return toRecord(entity, row);
}

export async function updateRow(
  sql: Sql,
  entity: Entity,
  current: StoredRecord,
  values: Fields,
): Promise<StoredRecord> {
  const assignments = Object.keys(values).map((name, index) => `${quote(name)} = $${index + 2}`);
  const update = `UPDATE ${quote(entity.name)} record
    SET ${assignments.join(", ")}, updated_at = clock_timestamp()
    WHERE id = $1 RETURNING ${columnsOf(entity)}`;
  const [row] = await sql(update, current.id, ...Object.values(values));
  return toRecord(entity, row);
}

export async function deleteRow(sql: Sql, entity: Entity, id: number): Promise<void> {
  await sql(`DELETE FROM ${quote(entity.name)} WHERE id = $1`, id);
}

export async function announceChange(
  sql: Sql,
  entity: Entity,
  id: number,
  { isListChanged }: { isListChanged: boolean },
): Promise<void> {
  await announce(sql, recordTopic(entity, id));
  if (isListChanged) {
    await announce(sql, listTopic(entity));
  }
}
