// Keeps each entity's table and indexes in step with the catalog. No stored value is ever dropped.
import { isDeepStrictEqual } from "node:util";
import { quote, type Row, type Sql } from "./database.ts";
import type { Entity } from "./entity.ts";
import { Refusal } from "./mcp/types.ts";
import { fold, own } from "./records.ts";

/** What the store remembers of an entity. `types` also holds the fields that were removed. */
export interface Layout {
  types: Record<string, string>;
  enums: Record<string, readonly string[]>;
  search: readonly string[];
  filters: readonly string[];
}

/** An index entry must fit in a third of a page, so it holds only the start of a text. */
export const INDEXED_LENGTH = 200;
/** Ordered by plain `id`, a query may walk the primary key past all newer records to an old match. */
export const FILTERED_ID = "id + 0";

const BATCH_SIZE = 500;
const FORMAT = 1;
const LAYOUT_LOCK = 0x4d435053; // "MCPS"
const COLUMN_TYPES: Record<string, string> = {
  string: "text",
  array: "text[]",
  number: "double precision",
  boolean: "boolean",
};

export const columnType = (type: unknown): string => COLUMN_TYPES[String(type)] ?? "bigint";

/** What a filter's index holds, and so what a query must compare. */
export function indexKey(column: string, type: unknown): string {
  return type === "string" ? `left(${column}, ${INDEXED_LENGTH})` : column;
}

async function exists(sql: Sql, name: string): Promise<boolean> {
  return (await sql("SELECT 1 WHERE to_regclass($1) NOTNULL", quote(name))).length > 0;
}

export async function storedLayout(sql: Sql, name: string): Promise<Layout | undefined> {
  const [row] = await sql("SELECT layout FROM _mcp_entities WHERE name = $1", name);
  return row?.layout as Layout | undefined;
}

export async function saveLayout(sql: Sql, name: string, layout: Layout): Promise<void> {
  await sql(
    "INSERT INTO _mcp_entities VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET layout = $2",
    name,
    layout,
  );
}

function wantedLayout(entity: Entity, stored: Layout | undefined): Layout {
  const { fields, references = {}, search, filters } = entity;
  const layout: Layout = { types: { ...stored?.types }, enums: {}, search, filters };
  for (const [name, field] of Object.entries(fields)) {
    const target = own(references, name);
    layout.types[name] = target ? `reference to ${target}` : String(field.type);
    if (field.enum) layout.enums[name] = field.enum;
  }
  return layout;
}

/**
 * Rewrites what search and list filters know of these records. It follows the stored layout, in case
 * a newer version of this server runs beside this one.
 */
export async function reindex(sql: Sql, entity: Entity, ids: unknown[]): Promise<void> {
  const { types, search, filters } = (await storedLayout(sql, entity.name)) as Layout;
  const table = quote(entity.name);
  const query = `SELECT ${["id", ...search].map(quote)} FROM ${table} WHERE id = ANY($1)`;
  const texts = (await sql(query, ids)).map(({ id, ...searched }) => {
    return { id, text: fold(Object.values(searched).flat().join("\n")) };
  });
  await sql(
    `WITH forgotten AS (DELETE FROM _mcp_list_items WHERE entity = $1 AND id = ANY($2))
    UPDATE ${table} record SET _search = folded.text
    FROM json_to_recordset($3) AS folded (id bigint, text text)
    WHERE record.id = folded.id AND record.id = ANY($2) AND _search != folded.text`,
    entity.name,
    ids,
    JSON.stringify(texts),
  );
  for (const name of filters.filter((name) => types[name] === "array")) {
    const insert = `INSERT INTO _mcp_list_items
      SELECT DISTINCT $1, $2, ${indexKey(`unnest(${quote(name)})`, "string")}, id
      FROM ${table} WHERE id = ANY($3)`;
    await sql(insert, entity.name, name, ids);
  }
}

/** Servers that start together take turns here, until their transaction ends. */
export async function claimStore(sql: Sql): Promise<void> {
  const [database] = await sql(
    "SELECT pg_advisory_xact_lock($1), getdatabaseencoding()",
    LAYOUT_LOCK,
  );
  if (database?.getdatabaseencoding !== "UTF8") throw new Error("its encoding must be UTF8");
  if (!(await exists(sql, "_mcp_format"))) {
    await sql(`
      CREATE TABLE _mcp_format AS SELECT ${FORMAT} AS version;
      CREATE TABLE _mcp_entities (name text PRIMARY KEY, layout jsonb NOT NULL);
      CREATE TABLE _mcp_list_items (
        entity text, field text, value text, id bigint, PRIMARY KEY (entity, field, value, id)
      );
      CREATE INDEX ON _mcp_list_items (id, entity)`);
  }
  const [format] = await sql("SELECT version FROM _mcp_format");
  if (format?.version !== FORMAT) throw new Error("a newer version of this server wrote it");
}

/** Locks the entity's table, or makes it. */
export async function claimTable(sql: Sql, name: string): Promise<void> {
  if (await storedLayout(sql, name)) return void (await sql(`LOCK TABLE ${quote(name)}`));
  if (await exists(sql, name)) {
    throw new Refusal(
      `The database has a table ${quote(name)} that this server did not make. It was left as it is. ` +
        "Use another database, or another schema by adding ?options=-csearch_path%3DSCHEMA to MCP_DATABASE.",
    );
  }
  await sql(`CREATE TABLE ${quote(name)} (
    id bigint GENERATED BY DEFAULT AS IDENTITY CONSTRAINT ${quote(`${name}:id`)} PRIMARY KEY,
    created_at timestamptz(3) NOT NULL DEFAULT now(),
    updated_at timestamptz(3) NOT NULL DEFAULT now(),
    _search text NOT NULL DEFAULT '')`);
}

async function migrateField(
  sql: Sql,
  entity: Entity,
  name: string,
  from: string | undefined,
  to: Layout,
): Promise<void> {
  const [table, column, type] = [quote(entity.name), quote(name), to.types[name]];
  const index = quote(`${entity.name}.${name}`);
  const findValue = async (condition: string, ...values: unknown[]): Promise<Row | undefined> =>
    (await sql(`SELECT ${column} AS value FROM ${table} WHERE ${condition} LIMIT 1`, ...values))[0];
  const refuse = (reason: string): never => {
    const fix = "Nothing was changed. Undo that, or add a field with a new name.";
    throw new Refusal(`Cannot change ${entity.name}.${name}: ${reason}. ${fix}`);
  };
  if (from === undefined) {
    await sql(`ALTER TABLE ${table} ADD COLUMN ${column} ${columnType(type)}`);
    const initial = entity.fields[name]?.default;
    if (initial !== undefined) await sql(`UPDATE ${table} SET ${column} = $1`, initial);
  } else if (from !== type) {
    const isWidened = from === "integer" && type === "number";
    const isLossy = !isWidened && (await findValue(`${column} NOTNULL`));
    if (isLossy) refuse(`its stored values are ${from}, not ${type}`);
    await sql(`DROP INDEX IF EXISTS ${index}`);
    await sql(`ALTER TABLE ${table} ALTER COLUMN ${column}
      TYPE ${columnType(type)} USING ${isWidened ? column : "NULL"}`);
  }
  const allowed = own(to.enums, name);
  const stray = allowed && (await findValue(`${column} != ALL($1)`, allowed));
  if (stray) refuse(`records still hold "${stray.value}", which is no longer among its values`);
  if (to.filters.includes(name) && type !== "array") {
    const keys = `${indexKey(column, type)}, (${FILTERED_ID})`;
    await sql(`CREATE INDEX IF NOT EXISTS ${index} ON ${table} (${keys})`);
  }
}

async function migrateEntity(sql: Sql, entity: Entity): Promise<void> {
  const from = await storedLayout(sql, entity.name);
  const to = wantedLayout(entity, from);
  if (isDeepStrictEqual(from, to)) return;
  await claimTable(sql, entity.name);
  for (const name of Object.keys(entity.fields)) {
    await migrateField(sql, entity, name, own(from?.types ?? {}, name), to);
  }
  await saveLayout(sql, entity.name, to);
  if (isDeepStrictEqual([from?.search, from?.filters], [to.search, to.filters])) return;
  const ids = (await sql(`SELECT id FROM ${quote(entity.name)} ORDER BY id`)).map(({ id }) => id);
  while (ids.length > 0) await reindex(sql, entity, ids.splice(0, BATCH_SIZE));
}

/** The index needs the extension pg_trgm. Search works without it, by reading every record. */
async function indexSearch(sql: Sql, { name, search }: Entity): Promise<void> {
  if (search.length === 0 || (await exists(sql, `${name}:search`))) return;
  await sql("SAVEPOINT extension");
  try {
    // An extension serves the whole database, so it must not vanish with our schema.
    await sql("CREATE EXTENSION IF NOT EXISTS pg_trgm SCHEMA public");
    const [found] = await sql(
      "SELECT extnamespace::regnamespace AS schema FROM pg_extension WHERE extname = 'pg_trgm'",
    );
    await sql(`CREATE INDEX ${quote(`${name}:search`)} ON ${quote(name)}
      USING gin (_search ${found?.schema}.gin_trgm_ops)`);
  } catch (error) {
    await sql("ROLLBACK TO extension");
    console.error(`Search of ${name} has no index: ${(error as Error).message}.`);
  }
}

export async function migrate(sql: Sql, entities: Entity[]): Promise<void> {
  await claimStore(sql);
  for (const entity of entities) {
    await migrateEntity(sql, entity);
    await indexSearch(sql, entity);
  }
}
