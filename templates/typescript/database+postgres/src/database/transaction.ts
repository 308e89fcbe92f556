// Gives each statement a new connection, so that no setting, lock or outage outlasts a call.
import { once } from "node:events";
import pg from "pg";
import { Refusal } from "../mcp/index.ts";
import { connect, databaseAddress } from "./connection-settings.ts";
import { TIME_LIMIT_MS, WAIT_LIMIT_MS, withTimeLimit } from "./limits.ts";
import { refusedByDatabase } from "./rows.ts";

type Begin = "BEGIN" | "BEGIN READ ONLY";
type Work<Result> = (client: pg.Client, signal: AbortSignal) => Promise<Result>;

/** The last two stop a statement even if this process is killed. Not every server has the last. */
const SETTINGS = `
  SET LOCAL standard_conforming_strings = on;
  SET LOCAL DateStyle = ISO;
  SET LOCAL bytea_output = hex;
  SET LOCAL extra_float_digits = 3;
  SET LOCAL lock_timeout = ${WAIT_LIMIT_MS};
  SET LOCAL statement_timeout = ${TIME_LIMIT_MS + 1000};
  DO $$ BEGIN SET LOCAL client_connection_check_interval = 250; EXCEPTION WHEN OTHERS THEN END $$`;

export async function connectOrRefuse(): Promise<pg.Client> {
  try {
    return await connect({ connectionTimeoutMillis: WAIT_LIMIT_MS });
  } catch (error) {
    if (error instanceof Refusal) {
      throw error;
    }
    const { message, code } = error as NodeJS.ErrnoException;
    const cause = code === "ECONNREFUSED" ? "Connection refused" : message || code;
    throw new Refusal(
      `Cannot connect to PostgreSQL at ${databaseAddress()}: ${cause}\n` +
        "Check that it runs, and the URL in MCP_DATABASE.",
    );
  }
}

/** Closing the connection is not enough for every server. */
async function cancelStatement(backendId: number): Promise<void> {
  const client = await connectOrRefuse();
  try {
    await client.query("SELECT pg_cancel_backend($1)", [backendId]);
  } finally {
    await client.end();
  }
}

function toRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) {
    return error;
  }
  if (!(error instanceof pg.DatabaseError)) {
    return new Refusal("The connection to PostgreSQL was lost.");
  }

  const lines = [error.message];
  if (error.detail) {
    lines.push(`DETAIL: ${error.detail}`);
  }
  if (error.hint) {
    lines.push(`HINT: ${error.hint}`);
  }
  return refusedByDatabase(...lines);
}

async function rejectOnAbort(signal: AbortSignal): Promise<never> {
  if (!signal.aborted) {
    await once(signal, "abort");
  }
  throw signal.reason;
}

/** Whatever `work` does not commit is rolled back. */
export function inTransaction<Result>(
  begin: Begin,
  cancelled: AbortSignal | undefined,
  work: Work<Result>,
): Promise<Result> {
  return withTimeLimit(cancelled, (signal) => runUntilAborted(begin, signal, work));
}

async function runUntilAborted<Result>(
  begin: Begin,
  signal: AbortSignal,
  work: Work<Result>,
): Promise<Result> {
  const client = await connectOrRefuse();
  let backendId: number | undefined;

  async function run(): Promise<Result> {
    await client.query(`${begin}; ${SETTINGS}`);
    const { rows } = await client.query<{ id: number }>("SELECT pg_backend_pid() AS id");
    backendId = rows[0]?.id;
    signal.throwIfAborted();
    return work(client, signal);
  }

  try {
    return await Promise.race([run(), rejectOnAbort(signal)]);
  } catch (error) {
    throw signal.aborted ? error : toRefusal(error);
  } finally {
    if (signal.aborted && backendId) {
      await cancelStatement(backendId).catch(console.error);
    }
    client.end();
  }
}
