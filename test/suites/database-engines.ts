// What the database suites need of an engine. `database(t, script)` makes a scratch database with
// `env` for a server, `rows(sql)` to look at it from outside, `isBusy()` for a running statement,
// and `lock()`, which keeps writers from the table t until the function that it gives is called.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import pg from "pg";
import { scratchFolder } from "../support/cli.ts";
import { runSql, scratchDatabase } from "../support/postgres.ts";
import { provided } from "../support/provided.ts";
import { connect } from "../support/wire.ts";

export const TABLE_T =
  "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT); INSERT INTO t VALUES (1, 'a'), (2, 'b');";
export const COUNTING = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";

export const sqlite = {
  name: "sqlite",
  mark: () => "?",
  blob: (hex) => `x'${hex}'`,
  repeat: (text, count) => `replace(hex(zeroblob(${count})), '00', '${text}')`,
  // It reads t, so it holds a lock for as long as it runs.
  runaway: `${COUNTING} SELECT count(*) FROM n CROSS JOIN t`,
  async database(_t, script) {
    const file = path.join(scratchFolder(), "my 100% #1.db");
    const opened = (work) => {
      const database = new DatabaseSync(file);
      try {
        return work(database);
      } finally {
        database.close();
      }
    };
    opened((database) => database.exec(`PRAGMA synchronous = OFF; ${script}`));
    return {
      file,
      env: { MCP_DATABASE: file },
      rows: async (sql) => opened((database) => database.prepare(sql).all().map(Object.values)),
      async lock() {
        const holder = new DatabaseSync(file);
        holder.exec("BEGIN IMMEDIATE");
        return async () => holder.close();
      },
      async isBusy() {
        try {
          opened((database) => database.exec("BEGIN EXCLUSIVE"));
          return false;
        } catch (error) {
          assert.match(error.message, /locked/);
          return true;
        }
      },
    };
  },
};

export const postgres = {
  name: "postgres",
  mark: (number) => `$${number}`,
  blob: (hex) => `'\\x${hex}'::bytea`,
  repeat: (text, count) => `repeat('${text}', ${count})`,
  runaway: "SELECT pg_sleep(60)",
  async database(t, script) {
    const { url, drop } = await scratchDatabase();
    t.after(drop);
    await runSql(url, script);
    const rows = async (sql) => (await runSql(url, sql)).map(Object.values);
    const running = `SELECT 1 FROM pg_stat_activity WHERE datname = current_database()
      AND pid <> pg_backend_pid() AND state = 'active' AND query ~ 'pg_sleep|RECURSIVE'`;
    return {
      url,
      env: { MCP_DATABASE: url },
      rows,
      async lock() {
        const holder = new pg.Client(url).on("error", () => {});
        await holder.connect();
        await holder.query("BEGIN; SELECT * FROM t FOR UPDATE");
        return () => holder.end();
      },
      isBusy: async () => (await rows(running)).length > 0,
    };
  },
};

export function databaseFlags(engine, access) {
  return ["--domain", "database", "--store", engine.name, "--access", access];
}

/** A server of this variant on a scratch database. */
export async function serveDatabase(t, variant, engine, options = {}) {
  const { access = "read", script = TABLE_T, flags = [], env, era } = options;
  const { dir, launch, plan } = await variant.shared([...databaseFlags(engine, access), ...flags]);
  const database = await engine.database(t, script);
  const wire = await connect(t, launch, { env: { ...database.env, ...env }, era });
  return {
    dir,
    launch,
    wire,
    plan,
    database,
    query: (sql, ...params) => wire.call("database_query", { sql, params }),
    refused: (sql, ...params) => wire.refusal("database_query", { sql, params }),
    execute: (sql, ...params) => wire.call("database_execute", { sql, params }),
    refusedChange: (sql, ...params) => wire.refusal("database_execute", { sql, params }),
  };
}

export async function eventually(holds, seconds = 20) {
  for (const deadline = Date.now() + seconds * 1000; !(await holds()); await sleep(25)) {
    assert.ok(Date.now() < deadline, `Waited in vain for ${holds}`);
  }
}

const chinook = (file) => path.join(provided("SHARED_DATA"), "chinook", file);

/** The environment for a scratch copy of Chinook. */
export async function openChinook(t, engine) {
  if (engine === postgres) {
    // What comes before makes a database and connects to it, for psql.
    const [, script] = readFileSync(chinook("chinook-postgres.sql"), "utf8").split("\\c chinook;");
    return (await postgres.database(t, script)).env;
  }
  const copy = path.join(scratchFolder(), "chinook.sqlite");
  copyFileSync(chinook("chinook.sqlite"), copy);
  return { MCP_DATABASE: copy };
}
