// Reads records from PostgreSQL, which has a table for each entity and a column for each field.
import type { Page } from "../mcp/index.ts";
import { quote } from "./database.ts";
import { fieldType } from "./layout.ts";
import { idBeforePage, notFound, searchWords, toPage } from "./records.ts";
import type {
  Condition,
  Entity,
  Fields,
  Paging,
  Row,
  Selection,
  Sql,
  StoredRecord,
} from "./types.ts";

/** An index entry must fit in a third of a page, so it holds only the start of a text. */
const INDEXED_LENGTH = 200;
/** Ordered by plain `id`, a query may walk the primary key past all newer records to an old match. */
export const FILTERED_ID = "id + 0";

/** What a filter's index holds, and so what a query must compare. */
export function indexKey(column: string, type: unknown): string {
  return type === "string" ? `left(${column}, ${INDEXED_LENGTH})` : column;
}

function namesOf(entity: Entity): string[] {
  return ["id", ...Object.keys(entity.fields), "created_at", "updated_at"];
}

/** The columns of a table called `record`, each under the name of its field. */
export function columnsOf(entity: Entity): string {
  const columns = namesOf(entity).map((name) => `record.${quote(name)} AS "${name}"`);
  return columns.join(", ");
}

export function toRecord(entity: Entity, row: Row = {}): StoredRecord {
  const record: Fields = {};
  for (const name of namesOf(entity)) {
    const value = row[name];
    if (value !== null) {
      record[name] = value instanceof Date ? value.toISOString() : value;
    }
  }
  return record as StoredRecord;
}

export async function readRecord(sql: Sql, entity: Entity, id: number): Promise<StoredRecord> {
  const query = `SELECT ${columnsOf(entity)} FROM ${quote(entity.name)} record WHERE id = $1`;
  const [row] = await sql(query, id);
  if (!row) {
    throw notFound(entity.name, id);
  }
  return toRecord(entity, row);
}

export function numberPlaceholders(query: string): string {
  return query.split("?").reduce((numbered, part, index) => `${numbered}$${index}${part}`);
}

async function readPage(
  sql: Sql,
  entity: Entity,
  { from, conditions, idColumn }: Selection,
  paging: Paging,
): Promise<Page<StoredRecord>> {
  const all = [...conditions, { text: `${idColumn} < ?`, values: [idBeforePage(paging)] }];
  const query = numberPlaceholders(`SELECT ${columnsOf(entity)} FROM ${from}
    WHERE ${all.map(({ text }) => text).join(" AND ")} ORDER BY ${idColumn} DESC LIMIT ?`);
  const rows = await sql(query, ...all.flatMap(({ values }) => values), paging.limit + 1);
  const records = rows.map((row) => toRecord(entity, row));
  return toPage(entity, records, paging.limit);
}

const isList = (entity: Entity, name: string): boolean => entity.fields[name]?.type === "array";

function exactCondition(entity: Entity, name: string, value: unknown): Condition {
  const column = `record.${quote(name)}`;
  return { text: isList(entity, name) ? `? = ANY(${column})` : `? = ${column}`, values: [value] };
}

/** Compares only as much of a text as the index holds. */
function indexedCondition(entity: Entity, name: string, value: unknown): Condition {
  if (isList(entity, name)) {
    return {
      text: `(item.entity, item.field, item.value) = (?, ?, ${indexKey("?", "string")})`,
      values: [entity.name, name, value],
    };
  }
  const type = fieldType(entity, name);
  const column = `record.${quote(name)}`;
  return { text: `${indexKey(column, type)} = ${indexKey("?", type)}`, values: [value] };
}

export function listRecords(
  sql: Sql,
  entity: Entity,
  filters: Fields,
  paging: Paging,
): Promise<Page<StoredRecord>> {
  // The items of one list drive the query. Any other list is looked at in the record itself.
  const drivingList = Object.keys(filters).find((name) => isList(entity, name));
  const conditions: Condition[] = [];
  for (const [name, value] of Object.entries(filters)) {
    const usesIndex = name === drivingList || !isList(entity, name);
    if (usesIndex) {
      conditions.push(indexedCondition(entity, name, value));
    }
    if (!usesIndex || String(value).length >= INDEXED_LENGTH) {
      conditions.push(exactCondition(entity, name, value));
    }
  }

  const table = `${quote(entity.name)} record`;
  if (drivingList) {
    const from = `_mcp_list_items item JOIN ${table} ON record.id = item.${FILTERED_ID}`;
    return readPage(sql, entity, { from, conditions, idColumn: "item.id" }, paging);
  }
  const idColumn = conditions.length > 0 ? FILTERED_ID : "id";
  return readPage(sql, entity, { from: table, conditions, idColumn }, paging);
}

export function wordConditions(words: string[]): Condition[] {
  return words.map((word) => ({
    text: "_search LIKE ?",
    values: [`%${word.replace(/[\\%_]/g, "\\$&")}%`],
  }));
}

export function searchRecords(
  sql: Sql,
  entity: Entity,
  query: string,
  paging: Paging,
): Promise<Page<StoredRecord>> {
  const conditions = wordConditions(searchWords(query));
  const from = `${quote(entity.name)} record`;
  return readPage(sql, entity, { from, conditions, idColumn: "id" }, paging);
}

export async function idsStartingWith(
  sql: Sql,
  entity: Entity,
  digits: string,
  limit: number,
): Promise<number[]> {
  const query = `SELECT id FROM ${quote(entity.name)}
    WHERE starts_with(id::text, $1) ORDER BY id LIMIT $2`;
  const rows = await sql(query, digits, limit);
  return rows.map(({ id }) => Number(id));
}
