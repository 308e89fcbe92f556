// The connections to PostgreSQL. A broken one is dropped, and the next call makes a new one.
import { createHash } from "node:crypto";
import pg from "pg";
import { Refusal } from "./mcp/types.ts";

export type Row = Record<string, unknown>;
export type Sql = (text: string, ...values: unknown[]) => Promise<Row[]>;

const DEADLOCK = "40P01";
const MAX_NAME_LENGTH = 63;
const SYSTEM_COLUMN = /^([cx]min|[cx]max|ctid|tableoid)$/;

const connectionString = process.env.MCP_DATABASE?.trim() ?? "";
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

export const connection: pg.ClientConfig = {
  connectionString,
  types,
  connectionTimeoutMillis: 10_000,
  keepAlive: true,
  keepAliveInitialDelayMillis: 10_000,
};

// The pool's timeout also covers the wait for a free connection.
const pool = new pg.Pool({ ...connection, connectionTimeoutMillis: 60_000, allowExitOnIdle: true });
// Unheard, these events end the process. A query that was under way still gets its error.
pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));

/** With a stray @, part of the password would be taken for the host, and show in errors. */
export function checkUrl(): void {
  if (/^postgres(ql)?:\/\/([^@/?#]*@)?[^@]*$/.test(connectionString)) return;
  throw new Refusal(
    "Set MCP_DATABASE to a URL such as postgresql://USER:PASSWORD@HOST/DATABASE. " +
      "Percent-encode any @ / ? # or % in the password.",
  );
}

export const sql: Sql = async (text, ...values) => (await pool.query(text, values)).rows;

/** `work` runs again if PostgreSQL rolls it back to end a deadlock. */
export async function transaction<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result> {
  const client = await pool.connect();
  try {
    await client.query("BEGIN ISOLATION LEVEL READ COMMITTED");
    const result = await work(async (text, ...values) => (await client.query(text, values)).rows);
    await client.query("COMMIT");
    client.release();
    return result;
  } catch (error) {
    await client.query("ROLLBACK").then(() => client.release(), client.release);
    if (error instanceof pg.DatabaseError && error.code === DEADLOCK) return transaction(work);
    throw error;
  }
}

/** Quotes a name, steering clear of PostgreSQL's own and of the length at which it cuts them. */
export function quote(name: string): string {
  const free = SYSTEM_COLUMN.test(name) ? `${name}_` : name;
  if (free.length <= MAX_NAME_LENGTH) return pg.escapeIdentifier(free);
  const digest = createHash("sha256").update(name).digest("hex");
  return pg.escapeIdentifier(`${name.slice(0, MAX_NAME_LENGTH - 9)}_${digest.slice(0, 8)}`);
}
