// Answers the requests of engine.ts. Each statement gets a new connection, so none inherits a setting.
import { extname } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { parentPort, Worker as Thread } from "node:worker_threads";
import { Refusal } from "../mcp/index.ts";
import { MEMORY_LIMIT_MIB, type Size, WAIT_LIMIT_MS } from "./limits.ts";
import { dataPath } from "./paths.ts";
import {
  type Param,
  RowCollector,
  type Rows,
  refusedByDatabase,
  type Statement,
  type Value,
} from "./rows.ts";

interface Job {
  kind: "read";
  statement: Statement;
  size: Size;
}

export type Request = Job;

interface Failure {
  refusal: string;
  /** Whether the database may have done the work all the same. */
  isUncertain: boolean;
}

export type Reply<Result> = { result: Result } | Failure;

type Database = InstanceType<typeof DatabaseSync>;

const MEMORY_LIMIT_BYTES = MEMORY_LIMIT_MIB * 1024 * 1024;
const SQLITE_NOMEM = 7;
const SQLITE_IOERR = 10;

let isCollectionDue = false;

function connect(): Database {
  const database = new DatabaseSync(dataPath, {
    readOnly: true,
    timeout: WAIT_LIMIT_MS,
    // SQLite's own default. Views and triggers in older databases rely on it.
    enableDoubleQuotedStringLiterals: true,
  });
  // Some builds of SQLite ignore this, and then the watchdog holds the limit.
  database.exec(`PRAGMA hard_heap_limit = ${MEMORY_LIMIT_BYTES}`);
  return database;
}

function close(database: Database): void {
  database.close();
  collectGarbageSoon();
}

/** Some builds of the driver hold a closed file open until its statements are collected. */
function collectGarbageSoon(): void {
  if (isCollectionDue) {
    return;
  }
  isCollectionDue = true;
  setTimeout(() => {
    isCollectionDue = false;
    globalThis.gc?.();
  }, 250);
}

/** A JavaScript number would be bound as REAL, and 5.0 does not equal the text '5'. */
function toBindable(param: Param): Exclude<Value, boolean> {
  if (typeof param === "boolean" || (typeof param === "number" && Number.isSafeInteger(param))) {
    return BigInt(param);
  }
  return param;
}

function fetchRows(database: Database, job: Job): Rows {
  const { sql, params = [] } = job.statement;
  const prepared = database.prepare(sql);
  prepared.setReadBigInts(true);
  prepared.setReturnArrays(true);

  const columns = prepared.columns().map(({ name }) => name);
  const collector = new RowCollector(columns, job.size);
  for (const row of prepared.iterate(...params.map(toBindable))) {
    collector.add(row as unknown as Value[]);
    if (collector.isFull) {
      break;
    }
  }
  return collector.result;
}

function read(job: Job): Rows {
  const database = connect();
  try {
    return fetchRows(database, job);
  } finally {
    close(database);
  }
}

function failureOf(error: Error & { errcode?: number }): Failure {
  // The higher bits give details.
  const code = (error.errcode ?? 0) & 0xff;
  if (code === SQLITE_NOMEM) {
    const refusal = `The statement was stopped at the memory limit of ${MEMORY_LIMIT_MIB} MiB. Narrow it.`;
    return { refusal, isUncertain: false };
  }
  const refusal = error instanceof Refusal ? error : refusedByDatabase(error.message);
  return { refusal: refusal.message, isUncertain: code === SQLITE_IOERR };
}

function answer(request: Request): Reply<unknown> {
  try {
    return { result: read(request) };
  } catch (error) {
    return failureOf(error as Error);
  }
}

function serveAsProcess(): void {
  const watchdog = new Thread(new URL(`watchdog${extname(import.meta.url)}`, import.meta.url));
  // A send fails only if the server has gone, and then the watchdog ends us.
  const send = (message: unknown) => process.send?.(message, () => {});

  // Ctrl-C and service managers signal us too, while the server still finishes its calls.
  process.on("SIGINT", () => {});
  process.on("SIGTERM", () => {});

  process.on("message", (request: Request) => {
    watchdog.postMessage(process.memoryUsage.rss() + MEMORY_LIMIT_BYTES);
    const reply = answer(request);
    watchdog.postMessage(undefined);
    send(reply);
  });
  watchdog.once("message", () => send("ready"));
}

if (parentPort) {
  parentPort.on("message", (request: Request) => parentPort?.postMessage(answer(request)));
  parentPort.postMessage("ready");
} else {
  serveAsProcess();
}
