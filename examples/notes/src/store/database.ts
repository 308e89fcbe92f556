// Statements and transactions on SQLite. Writes take turns, and only they wait for the file's lock.
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../mcp/index.ts";
import { type Connection, isLockError, isStillAtItsPath, openWriter, reader } from "./file.ts";
import type { Row, Sql, WriteOptions } from "./types.ts";

type Parameter = string | number | bigint | null;
type Statement = (parameters: Parameter[]) => Row[];

interface WaitingRead {
  text: string;
  values: unknown[];
  resolve(rows: Row[]): void;
  reject(error: unknown): void;
}

export const LAYOUTS_TABLE = "_entities";

const LOCK_WAIT_MS = 30_000;
const MAX_RETRY_MS = 20;
const MAX_CACHED_STATEMENTS = 500;

const NOT_WRITTEN = "Nothing was written.";
const MAYBE_WRITTEN = "The write may have landed, so check before you repeat it.";
const FILE_IS_GONE = "its file was deleted or replaced, so this server must be restarted";

const statements = new Map<Connection, Map<string, Statement>>();
const waitingReads: WaitingRead[] = [];

let lastWrite: Promise<unknown> = Promise.resolve();
let writesQueued = 0;
let writesEnded = 0;
let isWaitingForLock = false;
let lastLockedAt = 0;

export function quote(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

function cannotUseStore(cause: unknown, outcome = ""): Refusal {
  const reason = cause instanceof Error ? cause.message : cause;
  return new Refusal(`Cannot use the store: ${reason}. ${outcome}`.trim());
}

function toParameter(value: unknown): Parameter {
  if (typeof value === "boolean") {
    return Number(value);
  }
  if (Array.isArray(value)) {
    return JSON.stringify(value);
  }
  return (value ?? null) as Parameter;
}

function toRow(columns: string[], cells: unknown[]): Row {
  const row: Row = {};
  columns.forEach((name, index) => {
    row[name] = cells[index];
  });
  return row;
}

/** The rows come as arrays, because the driver is slow to make objects. */
function prepare(connection: Connection, text: string): Statement {
  const statement = connection.prepare(text);
  const columns = statement.columns().map(({ name }) => name);
  statement.setReturnArrays(true);
  return (parameters) => {
    const rows: unknown[] = statement.all(...parameters);
    return rows.map((cells) => toRow(columns, cells as unknown[]));
  };
}

function prepareOnce(connection: Connection, text: string): Statement {
  const cache = statements.get(connection) ?? new Map<string, Statement>();
  statements.set(connection, cache);
  if (cache.size >= MAX_CACHED_STATEMENTS) {
    cache.clear();
  }
  const statement = cache.get(text) ?? prepare(connection, text);
  cache.set(text, statement);
  return statement;
}

function run(connection: Connection, text: string, values: unknown[], outcome?: string): Row[] {
  try {
    return prepareOnce(connection, text)(values.map(toParameter));
  } catch (error) {
    throw cannotUseStore(error, outcome);
  }
}

/** Reads what is committed at this moment. */
export function readNow(text: string, ...values: unknown[]): Row[] {
  return run(reader, text, values);
}

/** Starting a transaction costs more than most reads, so those asked for together share one. */
function runWaitingReads(): void {
  for (const { text, values, resolve, reject } of waitingReads.splice(0)) {
    try {
      if (!reader.isTransaction) {
        readNow("BEGIN");
      }
      resolve(readNow(text, ...values));
    } catch (error) {
      reject(error);
    }
  }
  if (reader.isTransaction) {
    readNow("COMMIT");
  }
}

/** Reads after the writes that were asked for earlier, unless another process is holding those up. */
export const sql: Sql = async (text, ...values) => {
  const earlierWrites = writesQueued;
  while (writesEnded < earlierWrites && !isWaitingForLock) {
    await sleep(1);
  }
  return new Promise((resolve, reject) => {
    if (waitingReads.length === 0) {
      queueMicrotask(runWaitingReads);
    }
    waitingReads.push({ text, values, resolve, reject });
  });
};

function tryToBegin(): Connection | undefined {
  if (!isStillAtItsPath()) {
    throw cannotUseStore(FILE_IS_GONE, NOT_WRITTEN);
  }
  try {
    const writer = openWriter();
    writer.exec("BEGIN IMMEDIATE");
    return writer;
  } catch (error) {
    if (isLockError(error)) {
      return undefined;
    }
    throw cannotUseStore(error, NOT_WRITTEN);
  }
}

/** Takes the write lock first, so that what a transaction reads still holds when it writes. */
async function begin(askedAt: number, signal?: AbortSignal): Promise<Connection> {
  // Time spent behind this server's own writes does not count.
  const deadline = Math.max(askedAt, lastLockedAt) + LOCK_WAIT_MS;
  try {
    while (true) {
      signal?.throwIfAborted();
      const writer = tryToBegin();
      if (writer) {
        lastLockedAt = performance.now();
        return writer;
      }
      if (performance.now() > deadline) {
        throw cannotUseStore(`it was locked for ${LOCK_WAIT_MS / 1000} seconds`, NOT_WRITTEN);
      }
      isWaitingForLock = true;
      await sleep(Math.random() * MAX_RETRY_MS);
    }
  } finally {
    isWaitingForLock = false;
  }
}

function commit(writer: Connection): void {
  try {
    writer.exec("COMMIT");
  } catch (error) {
    const isDiskFull = String(error).includes("disk is full");
    throw cannotUseStore(error, isDiskFull ? NOT_WRITTEN : MAYBE_WRITTEN);
  }
  if (!isStillAtItsPath()) {
    throw cannotUseStore(FILE_IS_GONE, MAYBE_WRITTEN);
  }
}

/**
 * Runs `work` after all earlier transactions of this process, and stores all of it or nothing.
 * It must use only the `sql` that it is given: any other statement would wait for it to end.
 */
export function transaction<Result>(
  work: (sql: Sql) => Promise<Result>,
  { signal }: WriteOptions = {},
): Promise<Result> {
  const askedAt = performance.now();

  async function takeTurn(): Promise<Result> {
    const writer = await begin(askedAt, signal);
    try {
      const result = await work(async (text, ...values) => run(writer, text, values, NOT_WRITTEN));
      signal?.throwIfAborted();
      commit(writer);
      return result;
    } finally {
      if (writer.isTransaction) {
        writer.exec("ROLLBACK");
      }
    }
  }

  writesQueued += 1;
  const write = lastWrite.then(takeTurn);
  lastWrite = Promise.allSettled([write]).then(() => {
    writesEnded += 1;
  });
  return write;
}
