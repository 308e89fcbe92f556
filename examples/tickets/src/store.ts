// The records, in PostgreSQL: a table for each entity and a column for each field.
import { entities } from "./catalog.ts";
import { checkUrl, quote, type Row, type Sql, sql, transaction } from "./database.ts";
import type { Entity } from "./entity.ts";
import { FILTERED_ID, INDEXED_LENGTH, indexKey, migrate, reindex } from "./layout.ts";
import { Refusal } from "./mcp/types.ts";
import { announce, listen, watch } from "./notices.ts";
import {
  differences,
  type Fields,
  fold,
  idBefore,
  notFound,
  own,
  type Paging,
  type Stored,
  type Table,
  toPage,
  wouldOrphan,
} from "./records.ts";

/** SQL with a `?` for each of the values that follow it. */
type Condition = [string, ...unknown[]];

const NAMED_DEPENDANTS = 10;

const allEntities: Entity[] = Object.values(entities);

/** The lock keeps each target from being deleted until the transaction ends. */
async function checkReferences(sql: Sql, { references = {} }: Entity, fields: Fields) {
  for (const [name, target] of Object.entries(references)) {
    const id = own(fields, name) ?? null;
    if (id === null) continue;
    const [found] = await sql(`SELECT 1 FROM ${quote(target)} WHERE id = $1 FOR KEY SHARE`, id);
    if (!found) throw new Refusal(`${name}: ${notFound(target, id).message}`);
  }
}

async function dependantsOf(sql: Sql, entity: Entity, id: number): Promise<string[]> {
  const dependants: string[] = [];
  for (const other of allEntities) {
    for (const [name, target] of Object.entries(other.references ?? {})) {
      if (target !== entity.name) continue;
      const query = `SELECT id, count(*) OVER () FROM ${quote(other.name)}
        WHERE ${quote(name)} = $1 AND id != $2 ORDER BY ${FILTERED_ID} LIMIT ${NAMED_DEPENDANTS}`;
      const rows = await sql(query, id, other === entity ? id : 0);
      const named = rows.map((row) => row.id).join(", ");
      if (rows[0]) dependants.push(`${rows[0].count} in ${other.scheme} by ${name} (ids ${named})`);
    }
  }
  return dependants;
}

function openTable(entity: Entity) {
  const table = quote(entity.name);
  const fields = Object.entries(entity.fields);
  const names = ["id", ...Object.keys(entity.fields), "created_at", "updated_at"];
  const columns = names.map((name) => `record.${quote(name)}`).join(", ");

  /** Goes by position, since a column may be named differently from its field. */
  function toRecord(row: Row = {}): Stored {
    const record: Fields = {};
    for (const [index, value] of Object.values(row).entries()) {
      if (value === null) continue;
      record[String(names[index])] = value instanceof Date ? value.toISOString() : value;
    }
    return record as Stored;
  }

  async function read(sql: Sql, id: number, lock = ""): Promise<Stored> {
    const [row] = await sql(`SELECT ${columns} FROM ${table} record WHERE id = $1 ${lock}`, id);
    if (!row) throw notFound(entity.name, id);
    return toRecord(row);
  }

  /** `key` is the id column of whichever index should drive the query. */
  async function page(from: string, key: string, conditions: Condition[], paging: Paging) {
    const all: Condition[] = [...conditions, [`${key} < ?`, idBefore(paging)]];
    const where = all.map(([condition]) => condition).join(" AND ");
    const query = `SELECT ${columns} FROM ${from} WHERE ${where} ORDER BY ${key} DESC LIMIT ?`;
    let count = 0;
    const numbered = query.replaceAll("?", () => `$${++count}`);
    const rows = await sql(numbered, ...all.flatMap(([, ...values]) => values), paging.limit + 1);
    return toPage(entity, rows.map(toRecord), paging.limit);
  }

  async function afterWrite(sql: Sql, id: number, isListChanged: boolean): Promise<void> {
    await reindex(sql, entity, [id]);
    await announce(sql, `${entity.name} ${id}`);
    if (isListChanged) await announce(sql, `${entity.name} list`);
  }

  return {
    entity,

    get: (id: number) => read(sql, id),

    async list(filters: Fields, paging: Paging) {
      const isList = (name: string): boolean => entity.fields[name]?.type === "array";
      const driver = Object.keys(filters).find(isList);
      const conditions = Object.entries(filters).flatMap(([name, value]): Condition[] => {
        const [column, type] = [`record.${quote(name)}`, entity.fields[name]?.type];
        const exact: Condition = [isList(name) ? `? = ANY(${column})` : `? = ${column}`, value];
        if (isList(name) && name !== driver) return [exact];
        const indexed: Condition = isList(name)
          ? [
              `(item.entity, item.field, item.value) = (?, ?, ${indexKey("?", "string")})`,
              entity.name,
              name,
              value,
            ]
          : [`${indexKey(column, type)} = ${indexKey("?", type)}`, value];
        return String(value).length < INDEXED_LENGTH ? [indexed] : [indexed, exact];
      });
      const key = conditions.length > 0 ? FILTERED_ID : "id";
      if (!driver) return page(`${table} record`, key, conditions, paging);
      const from = `_mcp_list_items item JOIN ${table} record ON record.id = item.${FILTERED_ID}`;
      return page(from, "item.id", conditions, paging);
    },

    async search(query: string, paging: Paging) {
      const words = fold(query)
        .replace(/[\\%_]/g, "\\$&")
        .split(/[\s\0]+/);
      const conditions = words.map((word): Condition => ["_search LIKE ?", `%${word}%`]);
      return page(`${table} record`, "id", conditions, paging);
    },

    async idsStartingWith(digits: string, limit: number) {
      const query = `SELECT id FROM ${table} WHERE starts_with(id::text, $1) ORDER BY id LIMIT $2`;
      return (await sql(query, digits, limit)).map(({ id }) => Number(id));
    },

    create: (given: Fields) =>
      transaction(async (sql) => {
        await checkReferences(sql, entity, given);
        const values = fields.map(([name, field]) => own(given, name) ?? field.default);
        const insert = `INSERT INTO ${table} AS record (${fields.map(([name]) => quote(name))})
          VALUES (${values.map((_, index) => `$${index + 1}`)}) RETURNING ${columns}`;
        const record = toRecord((await sql(insert, ...values))[0]);
        await afterWrite(sql, record.id, true);
        return record;
      }),

    update: (id: number, change: (record: Stored) => Fields) =>
      transaction(async (sql) => {
        const record = await read(sql, id, "FOR NO KEY UPDATE");
        const changes = differences(record, change(record));
        const changed = Object.keys(changes);
        if (changed.length === 0) return record;
        await checkReferences(sql, entity, changes);
        const update = `UPDATE ${table} record
          SET ${changed.map((name, index) => `${quote(name)} = $${index + 2}`)}, updated_at = clock_timestamp()
          WHERE id = $1 RETURNING ${columns}`;
        const [row] = await sql(update, id, ...Object.values(changes));
        await afterWrite(sql, id, changed.includes(entity.label ?? ""));
        return toRecord(row);
      }),

    delete: (id: number) =>
      transaction(async (sql) => {
        await read(sql, id, "FOR UPDATE");
        const dependants = (await dependantsOf(sql, entity, id)).join("; ");
        if (dependants) throw wouldOrphan(entity.name, id, dependants);
        await sql(`DELETE FROM ${table} WHERE id = $1`, id);
        await afterWrite(sql, id, true);
      }),

    watch: (id: number, changed: () => void) => watch(`${entity.name} ${id}`, changed),

    watchList: (changed: () => void) => watch(`${entity.name} list`, changed),
  } satisfies Record<keyof Table, unknown>;
}

try {
  checkUrl();
  await listen();
  await transaction((sql) => migrate(sql, allEntities));
} catch (error) {
  if (error instanceof Refusal) throw error;
  const { message, code } = error as NodeJS.ErrnoException;
  throw new Refusal(`Cannot use the database in MCP_DATABASE: ${message || code}.`);
}

export const tables = Object.fromEntries(
  Object.entries(entities).map(([key, entity]): [string, unknown] => [key, openTable(entity)]),
) as { [Key in keyof typeof entities]: Table<(typeof entities)[Key]> };
