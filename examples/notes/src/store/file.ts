// Opens the SQLite file after making sure that it is ours, and closes it when the process exits.
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../mcp/index.ts";
import { dataPath } from "./paths.ts";

// Importing node:fs would load all of its lazy parts, which is a tenth of the server's start.
const { mkdirSync, realpathSync, rmSync, statSync } = process.getBuiltinModule("node:fs");

export type Connection = InstanceType<typeof DatabaseSync>;

const APPLICATION_ID = 0x4d435053; // "MCPS"
const FORMAT = 1;
const START_WAIT_MS = 60_000;
const EXIT_WAIT_MS = 250;

export function isLockError(error: unknown): boolean {
  return String(error).includes("is locked");
}

/** Tells a file from another that has taken its path. */
function identify(file: string): string | undefined {
  const stats = statSync(file, { bigint: true, throwIfNoEntry: false });
  return stats && `${stats.dev}:${stats.ino}`;
}

function checkSqlite(connection: Connection): void {
  const query =
    "SELECT sqlite_version() AS version, sqlite_compileoption_used('ENABLE_FTS5') AS fts";
  const { version, fts } = connection.prepare(query).get() ?? {};
  const [, minor = 0] = String(version).split(".").map(Number);
  if (minor < 35 || !fts) {
    const found = `${version}${fts ? "" : " without FTS5"}`;
    throw new Refusal(
      `This server needs SQLite 3.35 or later with FTS5, and Node ${process.version} has ${found}. ` +
        "Use Node 24 or later.",
    );
  }
}

/** Throws if the file holds something that this server must not touch. */
function isEmpty(connection: Connection): boolean {
  const query = `SELECT *, (SELECT count(*) FROM sqlite_master) AS objects
    FROM pragma_application_id, pragma_user_version`;
  const header = connection.prepare(query).get() ?? {};
  if (header.application_id === 0 && header.objects === 0) {
    return true;
  }
  if (header.application_id !== APPLICATION_ID) {
    throw new Error("it is another program's database");
  }
  if (header.user_version !== FORMAT) {
    throw new Error("a newer version of this server wrote it");
  }
  return false;
}

function initialize(connection: Connection): void {
  connection.exec("BEGIN IMMEDIATE");
  // Another server may have been first.
  if (isEmpty(connection)) {
    if (connection.prepare("PRAGMA journal_mode").get()?.journal_mode !== "wal") {
      // A server that still runs on a deleted store would share this file with us.
      rmSync(`${realpathSync(dataPath)}-shm`, { force: true });
    }
    connection.exec(`
      PRAGMA application_id = ${APPLICATION_ID};
      PRAGMA user_version = ${FORMAT};
      CREATE TABLE _entities (name TEXT PRIMARY KEY, layout TEXT NOT NULL, list_version INTEGER DEFAULT 0);
      CREATE TABLE _list_items (
        entity TEXT, field TEXT, value TEXT, id INTEGER, PRIMARY KEY (entity, field, value, id)
      ) WITHOUT ROWID;
      CREATE INDEX _list_items_by_record ON _list_items (entity, id);`);
  }
  connection.exec("COMMIT");
}

/** SQLite does not wait for the lock that this switch needs, so servers that start together retry. */
async function useWriteAheadLog(connection: Connection): Promise<void> {
  const deadline = Date.now() + START_WAIT_MS;
  while (true) {
    try {
      // The log is opened by the first read.
      connection.exec("PRAGMA journal_mode = WAL; PRAGMA schema_version");
      return;
    } catch (error) {
      if (!isLockError(error) || Date.now() > deadline) {
        throw error;
      }
    }
    await sleep(10);
  }
}

async function openReader(): Promise<Connection> {
  try {
    // SQLite takes a file of one byte for an empty one.
    if (statSync(dataPath, { throwIfNoEntry: false })?.size === 1) {
      throw new Error("not a database");
    }
    mkdirSync(path.dirname(dataPath), { recursive: true });
    const connection = new DatabaseSync(dataPath, { timeout: START_WAIT_MS });
    checkSqlite(connection);
    if (isEmpty(connection)) {
      initialize(connection);
    }
    await useWriteAheadLog(connection);
    return connection;
  } catch (error) {
    if (error instanceof Refusal) {
      throw error;
    }
    throw new Refusal(
      `Cannot use ${dataPath}: ${(error as Error).message}. ` +
        "It was left as it is. Set MCP_DATABASE to use another file.",
    );
  }
}

/** Sees only what is committed, and does not wait for a writer. */
export const reader = await openReader();
let writer: Connection | undefined;

const logPath = `${realpathSync(dataPath)}-wal`;
const openedStore = identify(dataPath);
const openedLog = identify(logPath);

/** SQLite would go on writing to a deleted file, and report success. */
export function isStillAtItsPath(): boolean {
  return identify(dataPath) === openedStore && identify(logPath) === openedLog;
}

/** It fails at once where it would have to wait for a lock, since waiting would stop the process. */
export function openWriter(): Connection {
  if (!writer) {
    const connection = new DatabaseSync(dataPath, { timeout: START_WAIT_MS });
    connection.exec("PRAGMA synchronous = FULL; PRAGMA busy_timeout = 0");
    writer = connection;
  }
  return writer;
}

/** Leaves the whole store in one file, and no log that a restored backup could be mixed with. */
function close(): void {
  try {
    writer?.close();
    if (identify(logPath) === openedLog) {
      reader.exec(`PRAGMA busy_timeout = ${EXIT_WAIT_MS}; PRAGMA wal_checkpoint(TRUNCATE)`);
    }
    reader.close();
  } catch (error) {
    console.error(`Recent writes are still in ${logPath}: ${(error as Error).message}.`);
  }
}

process.on("exit", close);
