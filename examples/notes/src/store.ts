// The records, in SQLite: a table for each entity and a column for each field.
import { entities } from "./catalog.ts";
import { quote, type Row, sql, transaction, type Value } from "./database.ts";
import type { Entity } from "./entity.ts";
import { migrate, reindex, searchTable, toColumn } from "./layout.ts";
import { Refusal, type Stop } from "./mcp/types.ts";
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

const POLL_MS = 200;
const NAMED_DEPENDANTS = 10;

const allEntities: Entity[] = Object.values(entities);

/** SQLite cannot tell us of another process's write, so we look. */
function poll(read: () => Row[], changed: () => void): Stop {
  let seen = JSON.stringify(read());
  const timer = setInterval(() => {
    const before = seen;
    seen = JSON.stringify(read());
    if (seen !== before) changed();
  }, POLL_MS);
  return () => clearInterval(timer);
}

function checkReferences({ references = {} }: Entity, fields: Fields): void {
  for (const [name, target] of Object.entries(references)) {
    const id = toColumn(own(fields, name));
    if (id === null || sql(`SELECT 1 FROM ${quote(target)} WHERE id = ?`, id).length > 0) continue;
    throw new Refusal(`${name}: ${notFound(target, id).message}`);
  }
}

function dependantsOf(entity: Entity, id: number): string[] {
  return allEntities.flatMap((other) =>
    Object.entries(other.references ?? {}).flatMap(([name, target]) => {
      if (target !== entity.name) return [];
      const query = `SELECT id FROM ${quote(other.name)} WHERE ${quote(name)} = ? AND id != ? ORDER BY id`;
      const ids = sql(query, id, other === entity ? id : 0).map((row) => row.id);
      const named = ids.slice(0, NAMED_DEPENDANTS).join(", ");
      return ids.length > 0 ? `${ids.length} in ${other.scheme} by ${name} (ids ${named})` : [];
    }),
  );
}

function openTable(entity: Entity) {
  const table = quote(entity.name);
  const fields = Object.entries(entity.fields);
  const selectById = `SELECT * FROM ${table} WHERE id = ?`;

  function toRecord(row: Row): Stored {
    const record: Fields = { id: row.id };
    for (const [name, { type }] of fields) {
      const value = row[name];
      if (value === null) continue;
      if (type === "array") record[name] = JSON.parse(String(value));
      else record[name] = type === "boolean" ? value === 1 : value;
    }
    record.created_at = row.created_at;
    record.updated_at = row.updated_at;
    return record as Stored;
  }

  function read(id: number): Stored {
    const [row] = sql(selectById, id);
    if (!row) throw notFound(entity.name, id);
    return toRecord(row);
  }

  /** `key` is the id column of whichever index should drive the query. */
  function page(from: string, key: string, conditions: [string, ...Value[]][], paging: Paging) {
    const where = [...conditions.map(([condition]) => condition), `${key} < ?`].join(" AND ");
    const values = conditions.flatMap(([, ...values]) => values);
    const query = `SELECT record.* FROM ${from} WHERE ${where} ORDER BY ${key} DESC LIMIT ?`;
    const rows = sql(query, ...values, BigInt(idBefore(paging)), paging.limit + 1);
    return toPage(entity, rows.map(toRecord), paging.limit);
  }

  function afterWrite(id: number, isListChanged: boolean): void {
    reindex(entity, id);
    if (!isListChanged) return;
    sql("UPDATE _entities SET list_version = list_version + 1 WHERE name = ?", entity.name);
  }

  return {
    entity,

    get: async (id: number) => read(id),

    async list(filters: Fields, paging: Paging) {
      const lists: string[] = [];
      const conditions = Object.entries(filters).map(([name, value]): [string, ...Value[]] => {
        if (entity.fields[name]?.type !== "array")
          return [`record.${quote(name)} = ?`, toColumn(value)];
        const item = `item${lists.length}`;
        lists.push(`_list_items ${item}`);
        const condition = `(${item}.entity, ${item}.field, ${item}.value, ${item}.id) = (?, ?, ?, record.id)`;
        return [condition, entity.name, name, String(value)];
      });
      const from = [...lists, `${table} record`].join(", ");
      return page(from, lists.length > 0 ? "item0.id" : "record.id", conditions, paging);
    },

    async search(query: string, paging: Paging) {
      const words = fold(query)
        .split(/[\s\0]+/)
        .filter(Boolean);
      // The index holds runs of three characters. A shorter word is looked for in the text itself.
      const indexed = words.filter((word) => [...word].length >= 3);
      const short = words.filter((word) => !indexed.includes(word));
      const conditions = short.map((word): [string, Value] => ["instr(found.text, ?)", word]);
      if (indexed.length > 0) conditions.push(["found.text MATCH ?", indexed.map(quote).join(" ")]);
      const from = `${searchTable(entity)} found CROSS JOIN ${table} record ON record.id = found.rowid`;
      return page(from, "found.rowid", conditions, paging);
    },

    async idsStartingWith(digits: string, limit: number) {
      const query = `SELECT id FROM ${table} WHERE instr(id, ?) = 1 ORDER BY id LIMIT ?`;
      return sql(query, digits, limit).map(({ id }) => Number(id));
    },

    create: async (given: Fields) =>
      transaction(() => {
        checkReferences(entity, given);
        const now = new Date().toISOString();
        const columns = fields.map(([name]) => quote(name)).join(", ");
        const values = fields.map(([name, field]) => toColumn(own(given, name) ?? field.default));
        const insert = `INSERT INTO ${table} (created_at, updated_at, ${columns})
          VALUES (?, ?${", ?".repeat(values.length)}) RETURNING id`;
        const id = Number(sql(insert, now, now, ...values)[0]?.id);
        afterWrite(id, true);
        return read(id);
      }),

    update: async (id: number, change: (record: Stored) => Fields) =>
      transaction(() => {
        const record = read(id);
        const changes = differences(record, change(record));
        const names = Object.keys(changes);
        if (names.length === 0) return record;
        checkReferences(entity, changes);
        const columns = names.map((name) => `${quote(name)} = ?`).join(", ");
        const values = Object.values(changes).map(toColumn);
        const now = new Date().toISOString();
        sql(`UPDATE ${table} SET ${columns}, updated_at = ? WHERE id = ?`, ...values, now, id);
        afterWrite(id, names.includes(entity.label ?? ""));
        return read(id);
      }),

    delete: async (id: number) =>
      transaction(() => {
        read(id);
        const dependants = dependantsOf(entity, id).join("; ");
        if (dependants) throw wouldOrphan(entity.name, id, dependants);
        sql(`DELETE FROM ${table} WHERE id = ?`, id);
        afterWrite(id, true);
      }),

    watch: (id: number, changed: () => void) => poll(() => sql(selectById, id), changed),

    watchList: (changed: () => void) =>
      poll(() => sql("SELECT list_version FROM _entities WHERE name = ?", entity.name), changed),
  } satisfies Record<keyof Table, unknown>;
}

migrate(allEntities);

export const tables = Object.fromEntries(
  Object.entries(entities).map(([key, entity]): [string, unknown] => [key, openTable(entity)]),
) as { [Key in keyof typeof entities]: Table<(typeof entities)[Key]> };
