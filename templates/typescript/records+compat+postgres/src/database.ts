// Kept for your files that import it. Import from "./store/database.ts" instead: its functions
// turn the driver's errors into refusals, and its transactions take turns with the store's own.
import pg from "pg";
import { connectionSettings } from "./store/connection-settings.ts";
import "./store/index.ts";
import type { Sql } from "./store/types.ts";

export { quote } from "./store/database.ts";
export type { Row, Sql } from "./store/types.ts";

const DEADLOCK = "40P01";

const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

export const connection: pg.ClientConfig = { ...connectionSettings(), types, keepAlive: true };

const pool = new pg.Pool({ ...connection, connectionTimeoutMillis: 60_000, allowExitOnIdle: true });
// Unheard, these events end the process. A query that was under way still gets its error.
pool.on("error", () => {});
pool.on("connect", (client) => client.on("error", () => {}));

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
    // Closing the connection rolls its transaction back.
    client.release(true);
    if (error instanceof pg.DatabaseError && error.code === DEADLOCK) {
      return transaction(work);
    }
    throw error;
  }
}
