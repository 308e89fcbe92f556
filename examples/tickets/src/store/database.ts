// Statements and transactions on PostgreSQL. A broken connection is dropped, and the next call
// makes a new one.
import { createHash } from "node:crypto";
import pg from "pg";
import { Refusal } from "../mcp/index.ts";
import { connect, connectionSettings } from "./connection-settings.ts";
import type { Sql, WriteOptions } from "./types.ts";

export interface TransactionOptions extends WriteOptions {
  lockWaitSeconds?: number;
}

export const LAYOUTS_TABLE = "_mcp_entities";

const LOCK_WAIT_SECONDS = 10;
const CONNECT_WAIT_MS = 10_000;
const POOL_WAIT_MS = 60_000;
const MAX_READERS = 5;
/** On stdio, one connection keeps the client's writes in the order sent. */
const MAX_WRITERS = process.argv.includes("--http") ? 5 : 1;

const DEADLOCK = "40P01";
const LOCK_TIMED_OUT = "55P03";
/** The errors after which a COMMIT may or may not have taken effect. */
const CONNECTION_ENDED = /^(08|57P|58|XX)/;

const NOT_WRITTEN = "Nothing was written.";
const MAYBE_WRITTEN = "The write may have landed, so check before you repeat it.";

const MAX_NAME_LENGTH = 63;
const SYSTEM_COLUMN = /^([cx]min|[cx]max|ctid|tableoid)$/;

const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

const clientSettings: pg.ClientConfig = {
  types,
  connectionTimeoutMillis: CONNECT_WAIT_MS,
  keepAlive: true,
  keepAliveInitialDelayMillis: 10_000,
};

/** A pool would give its clients its own timeout, which also covers the wait for a free one. */
class PooledClient extends pg.Client {
  constructor() {
    super({ ...connectionSettings(), ...clientSettings });
    // Unheard, this event ends the process. A statement that is under way still gets its error.
    this.on("error", () => {});
  }
}

function makePool(max: number): pg.Pool {
  const pool = new pg.Pool({
    Client: PooledClient,
    max,
    connectionTimeoutMillis: POOL_WAIT_MS,
    allowExitOnIdle: true,
    onConnect: (client) => client.query(`SET lock_timeout = '${LOCK_WAIT_SECONDS}s'`),
  });
  return pool.on("error", () => {});
}

// Two pools, so that writes that wait for a lock cannot take the connections that reads need.
const readers = makePool(MAX_READERS);
const writers = makePool(MAX_WRITERS);

function sqlState(error: unknown): string | undefined {
  return error instanceof pg.DatabaseError ? error.code : undefined;
}

/** `cause` is an error or a phrase. */
export function cannotUseDatabase(
  cause: unknown,
  outcome = "",
  lockWaitSeconds = LOCK_WAIT_SECONDS,
): Refusal {
  const { message, code } = cause as Partial<NodeJS.ErrnoException>;
  const isLocked = code === LOCK_TIMED_OUT;
  const reason = isLocked ? `it was locked for ${lockWaitSeconds} seconds` : message || code;
  const text = `Cannot use the database in MCP_DATABASE: ${reason ?? cause}. ${outcome}`;
  return new Refusal(text.trim(), { cause });
}

/** A connection outside the pools. The first of these finds out whether the pools can use TLS. */
export async function openConnection(): Promise<pg.Client> {
  try {
    return await connect(clientSettings);
  } catch (error) {
    throw error instanceof Refusal ? error : cannotUseDatabase(error);
  }
}

export const sql: Sql = async (text, ...values) => {
  try {
    const { rows } = await readers.query(text, values);
    return rows;
  } catch (error) {
    throw cannotUseDatabase(error);
  }
};

async function commit(client: pg.PoolClient): Promise<void> {
  try {
    await client.query("COMMIT");
  } catch (error) {
    const state = sqlState(error);
    const isUnsure = state === undefined || CONNECTION_ENDED.test(state);
    throw cannotUseDatabase(error, isUnsure ? MAYBE_WRITTEN : NOT_WRITTEN);
  }
}

/** Begins a transaction and does the work. A cancellation ends the session, and so any wait. */
async function workUntilCancelled<Result>(
  client: pg.PoolClient,
  work: (sql: Sql) => Promise<Result>,
  { signal, lockWaitSeconds = LOCK_WAIT_SECONDS }: TransactionOptions,
): Promise<Result> {
  const sqlInTransaction: Sql = async (text, ...values) => {
    signal?.throwIfAborted();
    try {
      const { rows } = await client.query(text, values);
      return rows;
    } catch (error) {
      signal?.throwIfAborted();
      throw cannotUseDatabase(error, NOT_WRITTEN, lockWaitSeconds);
    }
  };

  await sqlInTransaction("BEGIN ISOLATION LEVEL READ COMMITTED");
  const [session] = await sqlInTransaction(
    "SELECT pg_backend_pid() AS pid, set_config('lock_timeout', $1, true)",
    `${lockWaitSeconds}s`,
  );
  const endSession = (): void => {
    // If this fails too, the wait still ends at its limit.
    sql("SELECT pg_terminate_backend($1)", session?.pid).catch(() => {});
  };

  signal?.addEventListener("abort", endSession);
  try {
    const result = await work(sqlInTransaction);
    signal?.throwIfAborted();
    return result;
  } finally {
    signal?.removeEventListener("abort", endSession);
  }
}

/** Gives whether the connection can be used again. */
async function rollBack(client: pg.PoolClient): Promise<boolean> {
  try {
    await client.query("ROLLBACK");
    return true;
  } catch {
    return false;
  }
}

/**
 * Stores all of `work` or nothing. It must use only the `sql` that it is given, and it runs again
 * if PostgreSQL rolls it back to end a deadlock.
 */
export async function transaction<Result>(
  work: (sql: Sql) => Promise<Result>,
  options: TransactionOptions = {},
): Promise<Result> {
  const client = await writers.connect().catch((error: unknown) => {
    throw cannotUseDatabase(error, NOT_WRITTEN);
  });
  let isReusable = true;
  try {
    options.signal?.throwIfAborted();
    while (true) {
      try {
        const result = await workUntilCancelled(client, work, options);
        await commit(client);
        return result;
      } catch (error) {
        isReusable = !options.signal?.aborted && (await rollBack(client));
        const isDeadlock = error instanceof Refusal && sqlState(error.cause) === DEADLOCK;
        if (!isDeadlock || !isReusable) {
          throw error;
        }
      }
    }
  } finally {
    client.release(!isReusable);
  }
}

/** Quotes a name, steering clear of PostgreSQL's own and of the length at which it cuts them. */
export function quote(name: string): string {
  const free = SYSTEM_COLUMN.test(name) ? `${name}_` : name;
  if (free.length <= MAX_NAME_LENGTH) {
    return pg.escapeIdentifier(free);
  }
  const digest = createHash("sha256").update(name).digest("hex");
  return pg.escapeIdentifier(`${name.slice(0, MAX_NAME_LENGTH - 9)}_${digest.slice(0, 8)}`);
}
