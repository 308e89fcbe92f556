// Finds out whether a statement deleted rows, whichever trigger, rule or function did it.
import type pg from "pg";
import { Refusal } from "../../mcp/index.ts";
import type { Statement } from "../rows.ts";
import { NO_DELETING } from "../statement.ts";
import { dialect } from "./dialect.ts";

/** By table, with the partitions of one added up. Behind a pooler, they may not start at 0. */
const COUNTS = `
  SELECT coalesce(pg_partition_root(oid), oid)::oid AS id, bool_or(relispartition) AS is_split,
    sum(pg_stat_get_xact_tuples_deleted(oid)) AS deleted,
    sum(pg_stat_get_xact_tuples_inserted(oid)) AS inserted
  FROM pg_class
  WHERE relkind = 'r' AND relpersistence <> 't' AND pg_stat_get_xact_tuples_deleted(oid)
      + pg_stat_get_xact_tuples_inserted(oid) > 0
    AND (relnamespace <> 'pg_catalog'::regnamespace OR relname = 'pg_largeobject_metadata')
  GROUP BY 1`;

/**
 * An UPDATE ($2) moves a row to another partition by deleting and inserting it. TRUNCATE and DROP
 * count nothing, but show by their lock.
 */
const VERDICT = `
  SELECT CASE WHEN NOT current_setting('track_counts')::boolean THEN 'unknown' WHEN EXISTS (
    SELECT FROM (${COUNTS}) AS now
    LEFT JOIN json_to_recordset($1) AS before (id oid, deleted numeric, inserted numeric) USING (id)
    WHERE now.deleted - coalesce(before.deleted, 0)
      > CASE WHEN is_split AND $2 THEN now.inserted - coalesce(before.inserted, 0) ELSE 0 END
  ) OR EXISTS (
    SELECT FROM pg_locks LEFT JOIN pg_class ON oid = relation
    WHERE pid = pg_backend_pid() AND locktype = 'relation' AND mode = 'AccessExclusiveLock'
      AND (oid IS NULL OR relkind = 'r' AND relpersistence <> 't')
  ) THEN 'deleted' END AS verdict`;

/** Call it before the statement, and what it returns before the commit. */
export async function watchDeletions(client: pg.Client, { sql }: Statement) {
  const before = JSON.stringify((await client.query(COUNTS)).rows);
  const mayMoveRows = dialect.tokensOf(sql).some(({ word }) => word === "UPDATE");

  return async function refuseDeletions(): Promise<void> {
    // Deferred triggers would otherwise run after this check.
    await client.query("SET CONSTRAINTS ALL IMMEDIATE");
    const { rows } = await client.query<{ verdict: string | null }>(VERDICT, [before, mayMoveRows]);
    if (rows[0]?.verdict === "deleted") {
      throw new Refusal(`${NO_DELETING} A trigger, rule or function would have deleted some.`);
    }
    if (rows[0]?.verdict === "unknown") {
      throw new Refusal(`${NO_DELETING} To hold to that, it needs PostgreSQL's track_counts on.`);
    }
  };
}
