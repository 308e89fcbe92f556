// Copies a SQLite store into the database in MCP_DATABASE, all of it or nothing. Ids are kept, and
// so are removed fields and entities. `npm run copy-store` runs it; the server does not import it.
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import { entities } from "../entities.ts";
import { openConnection, quote, transaction } from "./database.ts";
import { baseType, type Layout, parseLayout, readLayouts } from "./layout.ts";
import { MIGRATION_OPTIONS, migrate } from "./migration.ts";
import { claimStore, columnType, createTable, saveLayout } from "./structure.ts";
import type { Sql } from "./types.ts";

type Source = InstanceType<typeof DatabaseSync>;
type Types = Layout["types"];

const SQLITE_APPLICATION_ID = 0x4d435053;
const SQLITE_FORMAT = 1;
const MAX_PARAMETERS = 10_000;

function openSource(file: string): Source {
  const source = new DatabaseSync(file, { readOnly: true });
  // One snapshot, even if a server still writes to the file.
  source.exec("BEGIN");
  const header = source.prepare("SELECT * FROM pragma_application_id, pragma_user_version").get();
  if (header?.application_id !== SQLITE_APPLICATION_ID) {
    throw new Error("it is not a record store");
  }
  if (header.user_version !== SQLITE_FORMAT) {
    throw new Error("a newer version of this server wrote it");
  }
  return source;
}

async function lockEmptyTable(sql: Sql, name: string): Promise<void> {
  await sql(`LOCK TABLE ${quote(name)}`);
  const [record] = await sql(`SELECT 1 FROM ${quote(name)} LIMIT 1`);
  if (record) {
    throw new Error(`the database already has ${name} records`);
  }
}

async function replaceColumns(sql: Sql, name: string, from: Types, to: Types): Promise<void> {
  for (const field of Object.keys(from)) {
    await sql(`ALTER TABLE ${quote(name)} DROP COLUMN ${quote(field)}`);
  }
  for (const [field, type] of Object.entries(to)) {
    await sql(`ALTER TABLE ${quote(name)} ADD COLUMN ${quote(field)} ${columnType(type)}`);
  }
}

/** Gives the number of rows. */
async function copyRows(sql: Sql, source: Source, name: string, types: Types): Promise<number> {
  const fields = ["id", "created_at", "updated_at", ...Object.keys(types)];
  const insert = `INSERT INTO ${quote(name)} (${fields.map(quote).join(", ")}) VALUES`;
  const batchSize = Math.floor(MAX_PARAMETERS / fields.length);
  const batchAfter = source.prepare(`SELECT * FROM "${name}" WHERE id > ? ORDER BY id LIMIT ?`);

  let count = 0;
  let rows = batchAfter.all(0, batchSize);
  while (rows.length > 0) {
    const values: unknown[] = [];
    const tuples = rows.map((row) => {
      const placeholders = fields.map((field) => {
        const isList = baseType(types[field]) === "array";
        values.push(isList ? JSON.parse(String(row[field])) : row[field]);
        return `$${values.length}`;
      });
      return `(${placeholders.join(", ")})`;
    });
    await sql(`${insert} ${tuples.join(", ")}`, ...values);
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

/** Gives "name: count" for each entity. */
async function copyStore(sql: Sql, source: Source): Promise<string[]> {
  await claimStore(sql);
  const existing = await readLayouts(sql);
  const copied = source.prepare("SELECT name, layout FROM _entities").all();
  for (const { name } of [...copied, ...Object.values(entities)]) {
    if (existing.has(String(name))) {
      await lockEmptyTable(sql, String(name));
    }
  }

  const counts: string[] = [];
  for (const row of copied) {
    const name = String(row.name);
    const layout = parseLayout(row.layout);
    const oldTypes = existing.get(name)?.types;
    if (oldTypes) {
      await replaceColumns(sql, name, oldTypes, layout.types);
    } else {
      await createTable(sql, name, layout.types);
    }
    // Nothing is indexed yet, which `migrate` sees and makes good.
    await saveLayout(sql, name, { ...layout, search: [], filters: [], unique: [] });
    counts.push(`${name}: ${await copyRows(sql, source, name, layout.types)}`);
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
  const connection = await openConnection();
  await connection.end();
  const source = openSource(file);
  const counts = await transaction((sql) => copyStore(sql, source), MIGRATION_OPTIONS);
  source.close();
  console.log(`Copied the records of ${file} (${counts.join(", ")}).`);
} catch (error) {
  console.error(`Nothing was copied from ${file}: ${(error as Error).message}`);
  process.exitCode = 1;
}
