// Keeps what search and list filters know of each record in step with its row.
import { quote } from "./database.ts";
import { type Layout, listFilters } from "./layout.ts";
import { indexKey } from "./reads.ts";
import { foldCase } from "./records.ts";
import type { Entity, Sql } from "./types.ts";

export async function indexTexts(
  sql: Sql,
  entity: Entity,
  { search }: Layout,
  ids: unknown[],
): Promise<void> {
  const table = quote(entity.name);
  const columns = ["id", ...search].map(quote).join(", ");
  const rows = await sql(`SELECT ${columns} FROM ${table} WHERE id = ANY($1)`, ids);
  const texts = rows.map(({ id, ...searched }) => {
    const text = Object.values(searched).flat().join("\n");
    return { id, text: foldCase(text) };
  });

  const update = `UPDATE ${table} record SET _search = folded.text
    FROM json_to_recordset($2) AS folded (id bigint, text text)
    WHERE record.id = folded.id AND record.id = ANY($1) AND _search != folded.text`;
  await sql(update, ids, JSON.stringify(texts));
}

/** Indexes the items of a list field in one record or, without an id, in all. */
export async function indexItems(sql: Sql, entity: Entity, name: string, id?: number) {
  const item = indexKey(`unnest(${quote(name)})`, "string");
  const insert = `INSERT INTO _mcp_list_items
    SELECT DISTINCT $1, $2, ${item}, id FROM ${quote(entity.name)}`;
  if (id === undefined) {
    await sql(insert, entity.name, name);
  } else {
    await sql(`${insert} WHERE id = $3`, entity.name, name, id);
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
    await indexTexts(sql, entity, layout, [id]);
  }
  for (const name of listFilters(layout).filter(isChanged)) {
    // Comparing the field itself would tempt the planner to read that field's items in every record.
    const forget = "DELETE FROM _mcp_list_items WHERE entity = $1 AND id = $2 AND field || '' = $3";
    await sql(forget, entity.name, id, name);
    await indexItems(sql, entity, name, id);
  }
}

export async function unindexRecord(sql: Sql, entity: Entity, id: number): Promise<void> {
  await sql("DELETE FROM _mcp_list_items WHERE entity = $1 AND id = $2", entity.name, id);
}
