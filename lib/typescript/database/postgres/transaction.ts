// Gives each statement a new connection, so that no setting, lock or outage outlasts a call.
import { once } from "node:events";
import pg from "pg";
import type { PostgresServer } from "../../data/postgres/server.ts";
import { Refusal } from "../../mcp/index.ts";
import { waitLimitMs, withTimeLimit } from "../limits.ts";
import { refusedByDatabase } from "../rows.ts";

interface Transaction {
  server: PostgresServer;
  begin: "BEGIN" | "BEGIN READ ONLY";
  /** The time limit. */
  seconds: number;
}

type Work<Result> = (client: pg.Client, signal: AbortSignal) => Promise<Result>;

/** The errors whose DETAIL is a whole row, secrets included: NOT NULL, CHECK, and a view's CHECK. */
const QUOTES_A_ROW = ["23502", "23514", "44000"];

/** The last two stop a statement even if this process is killed. Not every server has the last. */
const settingsFor = (seconds: number): string => `
  SET LOCAL standard_conforming_strings = on;
  SET LOCAL DateStyle = ISO;
  SET LOCAL bytea_output = hex;
  SET LOCAL extra_float_digits = 3;
  SET LOCAL lock_timeout = ${waitLimitMs(seconds)};
  SET LOCAL statement_timeout = '${seconds + 1}s';
  DO $$ BEGIN SET LOCAL client_connection_check_interval = 250; EXCEPTION WHEN OTHERS THEN END $$`;

async function connectOrRefuse({ server, seconds }: Transaction): Promise<pg.Client> {
  try {
    return await server.connect({ connectionTimeoutMillis: waitLimitMs(seconds) });
  } catch (error) {
    if (error instanceof Refusal) {
      throw error;
    }
    const { message, code } = error as NodeJS.ErrnoException;
    const cause = code === "ECONNREFUSED" ? "Connection refused" : message || code;
    throw new Refusal(
      `Cannot connect to PostgreSQL at ${server.address()}: ${cause}\n` +
        `Check that it runs, and the URL in ${server.variable}.`,
    );
  }
}

/** Closing the connection is not enough for every server. */
async function cancelStatement(transaction: Transaction, backendId: number): Promise<void> {
  const client = await connectOrRefuse(transaction);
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
  if (error.detail && !QUOTES_A_ROW.includes(error.code ?? "")) {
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
  transaction: Transaction,
  cancelled: AbortSignal | undefined,
  work: Work<Result>,
): Promise<Result> {
  return withTimeLimit(transaction.seconds, cancelled, (signal) =>
    runUntilAborted(transaction, signal, work),
  );
}

async function runUntilAborted<Result>(
  transaction: Transaction,
  signal: AbortSignal,
  work: Work<Result>,
): Promise<Result> {
  const client = await connectOrRefuse(transaction);
  let backendId: number | undefined;

  async function run(): Promise<Result> {
    await client.query(`${transaction.begin}; ${settingsFor(transaction.seconds)}`);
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
      await cancelStatement(transaction, backendId).catch(console.error);
    }
    client.end();
  }
}
