// Reads records from SQLite, which has a table for each entity and a column for each field.
import type { Page } from "../mcp/index.ts";
import { quote } from "./database.ts";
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

/** The search index holds runs of this many characters. */
const TRIGRAM_LENGTH = 3;

export const searchTable = (entity: Entity): string => quote(`${entity.name}:search`);

function fromColumn(value: unknown, type: unknown): unknown {
  if (type === "array") {
    return JSON.parse(String(value));
  }
  return type === "boolean" ? value === 1 : value;
}

function toRecord(entity: Entity, row: Row): StoredRecord {
  const record: Fields = { id: row.id };
  for (const [name, { type }] of Object.entries(entity.fields)) {
    if (row[name] !== null) {
      record[name] = fromColumn(row[name], type);
    }
  }
  record.created_at = row.created_at;
  record.updated_at = row.updated_at;
  return record as StoredRecord;
}

/** By name, because a prepared `*` may keep its old columns after another server's migration. */
function columnsOf(entity: Entity): string {
  const names = ["id", ...Object.keys(entity.fields), "created_at", "updated_at"];
  return names.map((name) => `record.${quote(name)}`).join(", ");
}

/** This is the commonest statement, so its text is made once for each entity. */
const selectsById = new Map<Entity, string>();

export async function readRecord(sql: Sql, entity: Entity, id: number): Promise<StoredRecord> {
  const query =
    selectsById.get(entity) ??
    `SELECT ${columnsOf(entity)} FROM ${quote(entity.name)} record WHERE id = ?`;
  selectsById.set(entity, query);
  const [row] = await sql(query, id);
  if (!row) {
    throw notFound(entity.name, id);
  }
  return toRecord(entity, row);
}

async function readPage(
  sql: Sql,
  entity: Entity,
  { from, conditions, idColumn }: Selection,
  paging: Paging,
): Promise<Page<StoredRecord>> {
  const all = [...conditions, { text: `${idColumn} < ?`, values: [BigInt(idBeforePage(paging))] }];
  const query = `SELECT ${columnsOf(entity)} FROM ${from}
    WHERE ${all.map(({ text }) => text).join(" AND ")} ORDER BY ${idColumn} DESC LIMIT ?`;
  const rows = await sql(query, ...all.flatMap(({ values }) => values), paging.limit + 1);
  const records = rows.map((row) => toRecord(entity, row));
  return toPage(entity, records, paging.limit);
}

export function listRecords(
  sql: Sql,
  entity: Entity,
  filters: Fields,
  paging: Paging,
): Promise<Page<StoredRecord>> {
  const itemTables: string[] = [];
  const conditions: Condition[] = [];
  for (const [name, value] of Object.entries(filters)) {
    if (entity.fields[name]?.type === "array") {
      const item = `item${itemTables.length}`;
      itemTables.push(`_list_items ${item}`);
      conditions.push({
        text: `(${item}.entity, ${item}.field, ${item}.value, ${item}.id) = (?, ?, ?, record.id)`,
        values: [entity.name, name, value],
      });
    } else {
      conditions.push({ text: `record.${quote(name)} = ?`, values: [value] });
    }
  }

  const from = [...itemTables, `${quote(entity.name)} record`].join(", ");
  const idColumn = itemTables.length > 0 ? "item0.id" : "record.id";
  return readPage(sql, entity, { from, conditions, idColumn }, paging);
}

/** What a search table called `found` must hold. */
export function wordConditions(words: string[]): Condition[] {
  const conditions: Condition[] = [];
  const indexedWords: string[] = [];
  for (const word of words) {
    if ([...word].length >= TRIGRAM_LENGTH) {
      indexedWords.push(quote(word));
    } else {
      conditions.push({ text: "instr(found.text, ?)", values: [word] });
    }
  }
  if (indexedWords.length > 0) {
    conditions.push({ text: "found.text MATCH ?", values: [indexedWords.join(" ")] });
  }
  return conditions;
}

export function searchRecords(
  sql: Sql,
  entity: Entity,
  query: string,
  paging: Paging,
): Promise<Page<StoredRecord>> {
  const conditions = wordConditions(searchWords(query));
  const from = `${searchTable(entity)} found
    CROSS JOIN ${quote(entity.name)} record ON record.id = found.rowid`;
  return readPage(sql, entity, { from, conditions, idColumn: "found.rowid" }, paging);
}

export async function idsStartingWith(
  sql: Sql,
  entity: Entity,
  digits: string,
  limit: number,
): Promise<number[]> {
  const query = `SELECT id FROM ${quote(entity.name)} WHERE instr(id, ?) = 1 ORDER BY id LIMIT ?`;
  const rows = await sql(query, digits, limit);
  return rows.map(({ id }) => Number(id));
}
