// The child process of engine.ts. Each statement gets a new connection, so none inherits a setting.
import { DatabaseSync } from "node:sqlite";
import { Worker } from "node:worker_threads";
import { type Size, TIME_LIMIT_MS } from "./limits.ts";
import { Refusal } from "./mcp/types.ts";
import { dataPath } from "./paths.ts";
import { Collector, type Rows, refusedByDatabase, type Value } from "./rows.ts";
import type { Param, Statement } from "./statement.ts";

export type Job = Statement & { size: Size };
type Database = InstanceType<typeof DatabaseSync>;

/** Our stdin closes however the server ends. A thread of its own notices that even mid-query. */
const WATCHDOG = `try { require("node:fs").readFileSync(0) }
  finally { process.kill(process.pid, "SIGKILL") }`;

function connected<Result>(work: (database: Database) => Result): Result {
  const database = new DatabaseSync(dataPath, {
    readOnly: true,
    // The wait for a lock ends before the time limit, so that the error names the lock.
    timeout: TIME_LIMIT_MS * 0.8,
    // SQLite's own default. Views and triggers in older databases rely on it.
    enableDoubleQuotedStringLiterals: true,
  });
  try {
    return work(database);
  } finally {
    database.close();
  }
}

/** A JavaScript number would be bound as REAL, and 5.0 does not equal the text '5'. */
function bindable(param: Param) {
  const isInteger = typeof param === "boolean" || (typeof param === "number" && param % 1 === 0);
  return isInteger ? BigInt(param) : param;
}

function fetchRows(database: Database, { sql, params, size }: Job): Rows {
  const statement = database.prepare(sql);
  statement.setReadBigInts(true);
  statement.setReturnArrays(true);
  const columns = statement.columns().map(({ name }) => name);
  const collector = new Collector(columns, size);
  for (const row of statement.iterate(...params.map(bindable))) {
    if (!collector.add(row as unknown as Value[])) break;
  }
  return collector.result;
}

let isCollectionDue = false;

/** Some builds of the driver hold a closed file open until its statements are collected. */
function collectSoon(): void {
  if (isCollectionDue) return;
  isCollectionDue = true;
  setTimeout(() => {
    isCollectionDue = false;
    globalThis.gc?.();
  }, 250);
}

/** A send fails only if the server has gone, and then the watchdog ends us. */
function send(message: object | string): void {
  process.send?.(message, () => {});
}

new Worker(WATCHDOG, { eval: true });
// Ctrl-C and service managers signal us too, while the server still finishes its calls.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
process.on("message", (job: Job) => {
  try {
    send({ result: connected((database) => fetchRows(database, job)) });
  } catch (error) {
    const refusal = error instanceof Refusal ? error : refusedByDatabase((error as Error).message);
    send({ refusal: refusal.message });
  }
  collectSoon();
});
send("ready");
