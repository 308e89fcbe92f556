// Lets several calls of any tables share one transaction.
import { AsyncLocalStorage } from "node:async_hooks";
import * as database from "./database.ts";
import type { Sql, WriteOptions } from "./types.ts";

interface Shared {
  sql: Sql;
  /** The writes run one after another. Once one has failed, so do the rest. */
  lastWrite: Promise<unknown>;
  isOpen: boolean;
}

const current = new AsyncLocalStorage<Shared>();

/**
 * Stores all that `work` writes through `tables`, or none of it if `work` or a write fails.
 * Other writes may have to wait for it, so keep slow things, and questions, out of it.
 */
export function transaction<Result>(
  work: () => Promise<Result>,
  options: WriteOptions = {},
): Promise<Result> {
  if (current.getStore()?.isOpen) {
    return work();
  }
  return database.transaction(async (sql) => {
    const shared: Shared = { sql, lastWrite: Promise.resolve(), isOpen: true };
    try {
      const result = await current.run(shared, work);
      await shared.lastWrite;
      return result;
    } finally {
      await Promise.allSettled([shared.lastWrite]);
      shared.isOpen = false;
    }
  }, options);
}

/** Runs a write as part of the transaction that is under way, or else in one of its own. */
export function write<Result>(
  work: (sql: Sql) => Promise<Result>,
  options: WriteOptions = {},
): Promise<Result> {
  const shared = current.getStore();
  if (!shared?.isOpen) {
    return database.transaction(work, options);
  }
  const result = shared.lastWrite.then(() => work(shared.sql));
  shared.lastWrite = result;
  return result;
}

/** For reads. Inside a transaction, they see its writes. */
export const sql: Sql = (text, ...values) => {
  const shared = current.getStore();
  return shared?.isOpen ? shared.sql(text, ...values) : database.sql(text, ...values);
};
