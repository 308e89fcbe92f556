// Opens the SQLite file, after making sure that it is ours.
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "./mcp/types.ts";
import { dataPath } from "./paths.ts";

// Importing node:fs would load all of its lazy parts, which is a tenth of the server's start.
const { mkdirSync, statSync } = process.getBuiltinModule("node:fs");

export type Value = string | number | bigint | null;
export type Row = Record<string, Value>;
type Database = InstanceType<typeof DatabaseSync>;

const APPLICATION_ID = 0x4d435053; // "MCPS"
const FORMAT = 1;
const LOCK_WAIT_MS = 60_000;

const statements = new Map<string, ReturnType<Database["prepare"]>>();
let database: Database;

export function sql(text: string, ...values: Value[]): Row[] {
  const statement = statements.get(text) ?? database.prepare(text);
  statements.set(text, statement);
  return statement.all(...values) as Row[];
}

export function quote(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** Takes the write lock first, so that what `work` reads still holds when it writes. */
export function transaction<Result>(work: () => Result): Result {
  database.exec("BEGIN IMMEDIATE");
  try {
    const result = work();
    database.exec("COMMIT");
    return result;
  } finally {
    if (database.isTransaction) database.exec("ROLLBACK");
  }
}

function isEmpty(): boolean {
  const [file = {}] = sql(`SELECT *, (SELECT count(*) FROM sqlite_master) AS objects
    FROM pragma_application_id, pragma_user_version`);
  if (file.application_id === 0 && file.objects === 0) return true;
  if (file.application_id !== APPLICATION_ID) throw new Error("it is another program's database");
  if (file.user_version !== FORMAT) throw new Error("a newer version of this server wrote it");
  return false;
}

function initialize(): void {
  database.exec(`
    PRAGMA application_id = ${APPLICATION_ID};
    PRAGMA user_version = ${FORMAT};
    CREATE TABLE _entities (name TEXT PRIMARY KEY, layout TEXT NOT NULL, list_version INTEGER DEFAULT 0);
    CREATE TABLE _list_items (
      entity TEXT, field TEXT, value TEXT, id INTEGER, PRIMARY KEY (entity, field, value, id)
    ) WITHOUT ROWID;
    CREATE INDEX _list_items_by_record ON _list_items (entity, id);`);
}

/** SQLite does not wait for the lock that this switch needs, so servers that start together retry. */
async function useWriteAheadLog(): Promise<void> {
  for (const deadline = Date.now() + LOCK_WAIT_MS; ; await sleep(10)) {
    try {
      return database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
    } catch (error) {
      if (!String(error).includes("locked") || Date.now() > deadline) throw error;
    }
  }
}

try {
  // SQLite takes a file of one byte for an empty one.
  if (statSync(dataPath, { throwIfNoEntry: false })?.size === 1) throw new Error("not a database");
  mkdirSync(path.dirname(dataPath), { recursive: true });
  database = new DatabaseSync(dataPath, { timeout: LOCK_WAIT_MS });
  if (isEmpty()) transaction(() => isEmpty() && initialize());
  await useWriteAheadLog();
  process.on("exit", () => database.close());
} catch (error) {
  throw new Refusal(
    `Cannot use ${dataPath}: ${(error as Error).message}. ` +
      "It was left as it is. Set MCP_DATABASE to use another file.",
  );
}
