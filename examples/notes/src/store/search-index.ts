// Keeps what search and list filters know of each record in step with its row.
import { quote } from "./database.ts";
import { type Layout, listFilters } from "./layout.ts";
import { searchTable } from "./reads.ts";
import { foldCase } from "./records.ts";
import type { Entity, Sql } from "./types.ts";

async function forgetText(sql: Sql, entity: Entity, id: number): Promise<void> {
  await sql(`DELETE FROM ${searchTable(entity)} WHERE rowid = ?`, BigInt(id));
}

export async function indexText(
  sql: Sql,
  entity: Entity,
  { search, types }: Layout,
  id: number,
): Promise<void> {
  const columns = ["id", ...search].map(quote).join(", ");
  const [row = {}] = await sql(`SELECT ${columns} FROM ${quote(entity.name)} WHERE id = ?`, id);
  const texts = search.flatMap((name) =>
    types[name] === "array" ? JSON.parse(String(row[name] ?? "[]")) : (row[name] ?? ""),
  );
  const text = foldCase(texts.join("\n"));

  await forgetText(sql, entity, id);
  if (text) {
    await sql(`INSERT INTO ${searchTable(entity)} (rowid, text) VALUES (?, ?)`, BigInt(id), text);
  }
}

/** Indexes the items of a list field in one record or, without an id, in all. */
export async function indexItems(sql: Sql, entity: Entity, name: string, id?: number) {
  const insert = `INSERT OR IGNORE INTO _list_items SELECT ?, ?, item.value, record.id
    FROM ${quote(entity.name)} record, json_each(record.${quote(name)}) item`;
  if (id === undefined) {
    await sql(insert, entity.name, name);
  } else {
    await sql(`${insert} WHERE record.id = ?`, entity.name, name, id);
  }
}

export async function indexRecord(
  sql: Sql,
  entity: Entity,
  layout: Layout,
  id: number,
  changedFields: string[],
): Promise<void> {
  const isChanged = (name: string): boolean => changedFields.includes(name);
  if (layout.search.some(isChanged)) {
    await indexText(sql, entity, layout, id);
  }
  for (const name of listFilters(layout).filter(isChanged)) {
    // Left to itself, SQLite would read the items of every record.
    const forget = `DELETE FROM _list_items INDEXED BY _list_items_by_record
      WHERE entity = ? AND id = ? AND field = ?`;
    await sql(forget, entity.name, id, name);
    await indexItems(sql, entity, name, id);
  }
}

export async function unindexRecord(sql: Sql, entity: Entity, id: number): Promise<void> {
  await forgetText(sql, entity, id);
  await sql("DELETE FROM _list_items WHERE entity = ? AND id = ?", entity.name, id);
}
