// Copies a SQLite store into the database in MCP_DATABASE, all of it or nothing. Ids are kept, and
// so are removed fields and entities. Nothing imports this file: delete it once it has done its job.
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import { entities } from "./catalog.ts";
import { checkUrl, quote, type Sql, transaction } from "./database.ts";
import { claimStore, claimTable, columnType, migrate, saveLayout, storedLayout } from "./layout.ts";
import type { Layout } from "./migration.ts";

type Source = InstanceType<typeof DatabaseSync>;

const SQLITE_APPLICATION_ID = 0x4d435053;
const SQLITE_FORMAT = 1;
const MAX_PARAMETERS = 10_000;

function openSource(file: string): Source {
  const source = new DatabaseSync(file, { readOnly: true });
  // One snapshot, even if a server still writes to the file.
  source.exec("BEGIN");
  const header = source.prepare("SELECT * FROM pragma_application_id, pragma_user_version").get();
  if (header?.application_id !== SQLITE_APPLICATION_ID) throw new Error("it is not a record store");
  if (header.user_version !== SQLITE_FORMAT)
    throw new Error("a newer version of this server wrote it");
  return source;
}

/** Gives the table the source's columns, so that `migrate` treats it as it would the source. */
async function prepareTable(sql: Sql, name: string, types: Layout["types"]): Promise<void> {
  await claimTable(sql, name);
  const stored = await storedLayout(sql, name);
  for (const field of Object.keys(stored?.types ?? {})) {
    await sql(`ALTER TABLE ${quote(name)} DROP COLUMN ${quote(field)}`);
  }
  for (const [field, type] of Object.entries(types)) {
    await sql(`ALTER TABLE ${quote(name)} ADD COLUMN ${quote(field)} ${columnType(type)}`);
  }
  await saveLayout(sql, name, { types, enums: {}, search: [], filters: [] });
}

async function copyRows(sql: Sql, source: Source, name: string, types: Layout["types"]) {
  const names = ["id", "created_at", "updated_at", ...Object.keys(types)];
  const batchSize = Math.floor(MAX_PARAMETERS / names.length);
  const batchAfter = source.prepare(`SELECT * FROM "${name}" WHERE id > ? ORDER BY id LIMIT ?`);
  let count = 0;
  for (let rows = batchAfter.all(0, batchSize); rows.length > 0; ) {
    const values: unknown[] = [];
    const parameter = (field: string, value: unknown): string =>
      `$${values.push(types[field] === "array" ? JSON.parse(String(value)) : value)}`;
    const tuples = rows.map((row) => `(${names.map((field) => parameter(field, row[field]))})`);
    await sql(`INSERT INTO ${quote(name)} (${names.map(quote)}) VALUES ${tuples}`, ...values);
    count += rows.length;
    rows = batchAfter.all(Number(rows.at(-1)?.id), batchSize);
  }
  return count;
}

/** The ids of records that were deleted, in either store, stay used. */
async function skipUsedIds(sql: Sql, source: Source, name: string): Promise<void> {
  const theirs = source.prepare("SELECT seq FROM sqlite_sequence WHERE name = ?").get(name);
  const query = "SELECT pg_sequence_last_value(pg_get_serial_sequence($1, 'id')) AS seq";
  const [ours] = await sql(query, quote(name));
  const last = Math.max(Number(theirs?.seq ?? 0), Number(ours?.seq));
  await sql(`ALTER TABLE ${quote(name)} ALTER COLUMN id RESTART WITH ${last + 1}`);
}

async function copyStore(sql: Sql, source: Source): Promise<string[]> {
  await claimStore(sql);
  const stored = source.prepare("SELECT name, layout FROM _entities").all();
  const names = [...stored, ...Object.values(entities)].map(({ name }) => String(name));
  for (const { name } of await sql("SELECT name FROM _mcp_entities WHERE name = ANY($1)", names)) {
    await claimTable(sql, String(name));
    const [record] = await sql(`SELECT 1 FROM ${quote(String(name))} LIMIT 1`);
    if (record) throw new Error(`the database already has ${name} records`);
  }
  const counts: string[] = [];
  for (const row of stored) {
    const [name, { types }] = [String(row.name), JSON.parse(String(row.layout)) as Layout];
    await prepareTable(sql, name, types);
    counts.push(`${name}: ${await copyRows(sql, source, name, types)}`);
    await skipUsedIds(sql, source, name);
  }
  await migrate(sql, Object.values(entities));
  return counts;
}

// npm runs a script in the project's folder, and keeps the user's in INIT_CWD.
const given = process.argv[2];
const file = given
  ? path.resolve(process.env.INIT_CWD ?? "", given)
  : path.resolve("data/store.db");
try {
  checkUrl();
  const source = openSource(file);
  const counts = await transaction((sql) => copyStore(sql, source));
  source.close();
  console.log(`Copied the records of ${file} (${counts.join(", ")}).`);
} catch (error) {
  const { message, code } = error as NodeJS.ErrnoException;
  console.error(`Nothing was copied from ${file}: ${message || code}`);
  process.exitCode = 1;
}
