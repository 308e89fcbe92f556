// The statements for a PostgreSQL store. Many values travel as one JSON parameter, which both
// languages' drivers pass on as it is.
import type { Settings } from "../../settings/schema.ts";
import type { Entity, Field } from "../../settings/spec/domain.ts";
import type { Bridge, Row } from "./bridge.ts";
import type { Engine, Layout, NewRow } from "./engine.ts";

const SYSTEM_COLUMN = /^([cx]min|[cx]max|ctid|tableoid)$/;
/** The index of list items holds this many characters of each. */
const INDEXED_LENGTH = 200;

/** By the first word of a layout's type. Any other is a bigint. */
const COLUMN_TYPES: Record<string, string> = {
  string: "text",
  array: "text[]",
  number: "double precision",
  boolean: "boolean",
};

const columnType = (type: unknown): string =>
  COLUMN_TYPES[String(type).replace(/\W.*/, "")] ?? "bigint";

/** Names hold only letters, digits and underscores, and are too short to be cut. */
const quote = (name: string): string => (SYSTEM_COLUMN.test(name) ? `"${name}_"` : `"${name}"`);

const asTimestamp = (column: string): string =>
  `to_char(${column} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') AS ${column}`;

const sequenceOf = ({ name }: Entity): string => `pg_get_serial_sequence('${quote(name)}', 'id')`;

export class PostgresEngine implements Engine {
  readonly #bridge: Bridge;
  /** Stands for a statement's one parameter. */
  readonly #json: string;

  constructor(bridge: Bridge, language: Settings["language"]) {
    this.#bridge = bridge;
    this.#json = language === "python" ? "%s::json" : "$1::json";
  }

  async lock({ name }: Entity): Promise<Layout> {
    await this.#bridge.sql(`LOCK TABLE ${quote(name)} IN SHARE ROW EXCLUSIVE MODE`);
    const query = `SELECT layout::text FROM _mcp_entities WHERE name = '${name}'`;
    return JSON.parse(String(await this.#selectValue(query)));
  }

  async lastId(entity: Entity): Promise<number> {
    // A sequence that copy-store has restarted knows its next value, but has no last one.
    const sequence = await this.#selectValue(`SELECT ${sequenceOf(entity)}`);
    const query = `SELECT last_value - (NOT is_called)::int FROM ${sequence}`;
    return Number(await this.#selectValue(query));
  }

  async existingIds(entityName: string, ids: number[]): Promise<number[]> {
    const query = `SELECT id FROM ${quote(entityName)}
      WHERE id = ${this.#anyGiven("bigint")} FOR KEY SHARE`;
    const rows = await this.#bridge.sql(query, [JSON.stringify(ids)]);
    return rows.flat().map(Number);
  }

  holders(entity: Entity, fields: [Field, ...Field[]], values: unknown[]): Promise<Row[]> {
    const [{ name, type, schema }] = fields;
    const key = type === "email" ? `lower(${quote(name)} COLLATE "C")` : quote(name);
    const keyType = columnType(type === "decimal" ? type : schema.type);
    const query = `SELECT id, ${fields.map((field) => quote(field.name)).join(", ")}
      FROM ${quote(entity.name)} WHERE ${key} = ${this.#anyGiven(keyType)}`;
    return this.#bridge.sql(query, [JSON.stringify(values)]);
  }

  async insert({ name }: Entity, { types }: Layout, rows: NewRow[]): Promise<void> {
    const columns = [
      { name: "id", type: "bigint" },
      { name: "_search", type: "text" },
      { name: "created_at", type: "timestamptz" },
      { name: "updated_at", type: "timestamptz" },
      ...Object.entries(types).map(([name, type]) => ({ name, type: columnType(type) })),
    ];
    const insert = `INSERT INTO ${quote(name)} (${columns.map(({ name }) => quote(name)).join(", ")})
      SELECT * FROM json_to_recordset(${this.#json})
      AS given (${columns.map(({ type }, index) => `"${index}" ${type}`).join(", ")})`;
    const byPosition = rows.map(({ id, searchText, values }) => ({
      ...[id, searchText, ...values],
    }));
    await this.#bridge.sql(insert, [JSON.stringify(byPosition)]);

    const items = rows.flatMap(({ id, items }) => items.map((item) => ({ id, ...item })));
    const index = `INSERT INTO _mcp_list_items (entity, field, value, id)
      SELECT DISTINCT '${name}', field, left(value, ${INDEXED_LENGTH}), id
      FROM json_to_recordset(${this.#json}) AS given (field text, value text, id bigint)`;
    await this.#bridge.sql(index, [JSON.stringify(items)]);
  }

  async finishInserting(entity: Entity, lastId: number): Promise<void> {
    await this.#bridge.sql(`SELECT setval(${sequenceOf(entity)}, ${lastId})`);
    await this.#bridge.sql(`SELECT pg_notify(current_schema(), '${entity.name} list')`);
    // Until it has counted again, the planner takes the table for as small as it was.
    await this.#bridge.sql(`ANALYZE ${quote(entity.name)}`);
  }

  async count({ name }: Entity): Promise<number> {
    return Number(await this.#selectValue(`SELECT count(*) FROM ${quote(name)}`));
  }

  rowsAfter({ name, fields }: Entity, id: number, limit: number): Promise<Row[]> {
    const stamps = ["created_at", "updated_at"].map(asTimestamp);
    const columns = ["id", ...fields.map((field) => quote(field.name)), ...stamps];
    return this.#bridge.sql(
      `SELECT ${columns.join(", ")} FROM ${quote(name)} WHERE id > ${id} ORDER BY id LIMIT ${limit}`,
    );
  }

  #anyGiven(type: string): string {
    return `ANY(ARRAY(SELECT json_array_elements_text(${this.#json})::${type}))`;
  }

  async #selectValue(query: string): Promise<unknown> {
    const [row] = await this.#bridge.sql(query);
    return row?.[0];
  }
}
