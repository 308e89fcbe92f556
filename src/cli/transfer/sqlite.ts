// The statements for a SQLite store. A transaction holds its only lock.
import type { Entity, Field } from "../../settings/spec/domain.ts";
import type { Bridge, Row } from "./bridge.ts";
import { batchesOf, type Engine, type Layout, type NewRow } from "./engine.ts";

const MAX_PARAMETERS = 10_000;

/** Names hold only letters, digits and underscores. */
const quote = (name: string): string => `"${name}"`;
const repeat = (text: string, count: number): string => Array(count).fill(text).join(",");
const tupleOf = (length: number): string => `(${repeat("?", length)})`;

function toColumn(value: unknown): unknown {
  return Array.isArray(value) ? JSON.stringify(value) : value;
}

function fromColumn(value: unknown, field: Field | undefined): unknown {
  if (value === null) return value;
  if (field?.schema.type === "array") return JSON.parse(String(value));
  return field?.type === "boolean" ? value === 1 : value;
}

export class SqliteEngine implements Engine {
  readonly #bridge: Bridge;

  constructor(bridge: Bridge) {
    this.#bridge = bridge;
  }

  async lock({ name }: Entity): Promise<Layout> {
    const [row] = await this.#bridge.sql("SELECT layout FROM _entities WHERE name = ?", [name]);
    return JSON.parse(String(row?.[0]));
  }

  async lastId({ name }: Entity): Promise<number> {
    const [row] = await this.#bridge.sql("SELECT seq FROM sqlite_sequence WHERE name = ?", [name]);
    return Number(row?.[0] ?? 0);
  }

  async existingIds(entityName: string, ids: number[]): Promise<number[]> {
    const query = `SELECT id FROM ${quote(entityName)} WHERE id IN ${tupleOf(ids.length)}`;
    const rows = await this.#bridge.sql(query, ids);
    return rows.flat().map(Number);
  }

  holders(entity: Entity, fields: [Field, ...Field[]], values: unknown[]): Promise<Row[]> {
    const [{ name, type }] = fields;
    const key = type === "email" ? `lower(${quote(name)})` : quote(name);
    return this.#select(entity, fields, [], `${key} IN ${tupleOf(values.length)}`, values);
  }

  async insert({ name }: Entity, { types }: Layout, rows: NewRow[]): Promise<void> {
    const columns = ["id", "created_at", "updated_at", ...Object.keys(types)].map(quote);
    await this.#insertAll(
      `${quote(name)} (${columns.join(", ")})`,
      tupleOf(columns.length),
      rows.map(({ id, values }) => [id, ...values.map(toColumn)]),
    );
    await this.#insertAll(
      `${quote(`${name}:search`)} (rowid, text)`,
      "(CAST(? AS INTEGER), ?)",
      rows.filter(({ searchText }) => searchText).map(({ id, searchText }) => [id, searchText]),
    );
    await this.#insertAll(
      "_list_items (entity, field, value, id)",
      tupleOf(4),
      rows.flatMap(({ id, items }) => items.map(({ field, value }) => [name, field, value, id])),
    );
  }

  /** SQLite has moved its own sequence. */
  async finishInserting({ name }: Entity): Promise<void> {
    const announce = "UPDATE _entities SET list_version = list_version + 1 WHERE name = ?";
    await this.#bridge.sql(announce, [name]);
  }

  async count({ name }: Entity): Promise<number> {
    const [row] = await this.#bridge.sql(`SELECT count(*) FROM ${quote(name)}`);
    return Number(row?.[0]);
  }

  rowsAfter(entity: Entity, id: number, limit: number): Promise<Row[]> {
    const condition = `id > ${id} ORDER BY id LIMIT ${limit}`;
    return this.#select(entity, entity.fields, ["created_at", "updated_at"], condition);
  }

  async #select(
    entity: Entity,
    fields: Field[],
    stamps: string[],
    condition: string,
    values?: unknown[],
  ): Promise<Row[]> {
    const columns = ["id", ...fields.map(({ name }) => quote(name)), ...stamps];
    const query = `SELECT ${columns.join(", ")} FROM ${quote(entity.name)} WHERE ${condition}`;
    const rows = await this.#bridge.sql(query, values);
    return rows.map((row) => row.map((value, index) => fromColumn(value, fields[index - 1])));
  }

  async #insertAll(target: string, tuple: string, rows: Row[]): Promise<void> {
    const batchSize = Math.floor(MAX_PARAMETERS / (rows[0]?.length ?? 1));
    for (const batch of batchesOf(rows, batchSize)) {
      const insert = `INSERT INTO ${target} VALUES ${repeat(tuple, batch.length)}`;
      await this.#bridge.sql(insert, batch.flat());
    }
  }
}
