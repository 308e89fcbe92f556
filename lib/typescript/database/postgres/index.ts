// The engine for a PostgreSQL database.
import pg from "pg";
import { PostgresServer } from "../../data/postgres/server.ts";
import { Refusal } from "../../mcp/index.ts";
import type { Attempt, Engine, Job, Outcome } from "../engine.ts";
import { readTimeLimit } from "../limits.ts";
import { watchDeletions } from "./deletions.ts";
import { dialect } from "./dialect.ts";
import { fetchRows } from "./fetch.ts";
import { findHidden, requireRestrictedRole } from "./hiding.ts";
import * as structure from "./structure.ts";
import { inTransaction } from "./transaction.ts";

/** The classes of error with which a commit says that it rolled back: constraints, conflicts, triggers. */
const ROLLED_BACK = /^(23|40|P0)/;

/** A superuser could change the schema by changing rows of pg_catalog. */
const CHECK_CATALOGS = `
  DO $$ BEGIN IF EXISTS (
    SELECT FROM pg_locks JOIN pg_class ON oid = relation
    WHERE pid = pg_backend_pid() AND mode = 'RowExclusiveLock' AND relkind = 'r'
      AND relnamespace = 'pg_catalog'::regnamespace AND relname !~ '^pg_largeobject'
  ) THEN RAISE 'a system catalog may not be changed'; END IF; END $$`;

async function runChange(client: pg.Client, job: Job): Promise<Outcome> {
  await requireRestrictedRole(client, job.hide);
  const refuseDeletions = job.mayDelete ? undefined : await watchDeletions(client, job.statement);
  const { rows, status } = await fetchRows(client, job, "end");

  // WITH … SELECT reports the rows that it returned, whatever it changed. With INTO it makes a table.
  const isFull = job.access === "full";
  if (status.command === "SELECT" && (rows.columns.length > 0 || !isFull)) {
    throw new Refusal("WITH must lead to INSERT, UPDATE, DELETE or MERGE.");
  }
  if (!isFull) {
    await client.query(CHECK_CATALOGS);
  }
  await refuseDeletions?.();
  return { changes: status.rowCount ?? 0, rows };
}

async function commit(client: pg.Client, attempt: Attempt): Promise<void> {
  attempt.mayHaveCommitted = true;
  try {
    await client.query("COMMIT");
  } catch (error) {
    if (error instanceof pg.DatabaseError && ROLLED_BACK.test(error.code ?? "")) {
      attempt.mayHaveCommitted = false;
    }
    throw error;
  }
}

/** The URL is in the variable. Nothing connects before the first statement. */
export function postgres({ variable }: { variable: string }): Engine {
  const server = new PostgresServer(variable);
  readTimeLimit(); // A bad one stops the start.
  const reading = (seconds: number) => ({ server, seconds, begin: "BEGIN READ ONLY" }) as const;

  return {
    dialect,
    structure,

    read(job, cancelled) {
      return inTransaction(reading(job.seconds), cancelled, async (client) => {
        await requireRestrictedRole(client, job.hide);
        return (await fetchRows(client, job, "full")).rows;
      });
    },

    change(job, attempt, cancelled) {
      const writing = { server, seconds: job.seconds, begin: "BEGIN" } as const;
      return inTransaction(writing, cancelled, async (client, signal) => {
        const outcome = await runChange(client, job);
        signal.throwIfAborted();
        await commit(client, attempt);
        return outcome;
      });
    },

    findHidden({ hide, seconds }, cancelled) {
      return inTransaction(reading(seconds), cancelled, (client) => findHidden(client, hide));
    },
  };
}
