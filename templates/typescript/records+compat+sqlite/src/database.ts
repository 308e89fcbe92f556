// Kept for your files that import it. Import from "./store/database.ts" instead: its functions are
// asynchronous, so they do not stop the server while they wait for a lock.
import { DatabaseSync } from "node:sqlite";
import { Refusal } from "./mcp/index.ts";
import { isStillAtItsPath, openWriter } from "./store/file.ts";
import "./store/index.ts";
import { dataPath } from "./store/paths.ts";

export { quote } from "./store/database.ts";

export type Value = string | number | bigint | null;
export type Row = Record<string, Value>;

const LOCK_WAIT_MS = 60_000;

const database = new DatabaseSync(dataPath, { timeout: LOCK_WAIT_MS });
database.exec("PRAGMA synchronous = FULL");
process.prependListener("exit", () => database.close());

function checkFile(): void {
  if (!isStillAtItsPath()) {
    throw new Refusal("The store's file was deleted or replaced. Restart this server.");
  }
}

export function sql(text: string, ...values: Value[]): Row[] {
  checkFile();
  // A transaction of this same process cannot end while we wait for it.
  database.exec(`PRAGMA busy_timeout = ${openWriter().isTransaction ? 0 : LOCK_WAIT_MS}`);
  return database.prepare(text).all(...values) as Row[];
}

/** Takes the write lock first, so that what `work` reads still holds when it writes. */
export function transaction<Result>(work: () => Result): Result {
  sql("BEGIN IMMEDIATE");
  try {
    const result = work();
    sql("COMMIT");
    return result;
  } finally {
    if (database.isTransaction) {
      database.exec("ROLLBACK");
    }
  }
}
