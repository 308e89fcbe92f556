"""Finds out whether a statement deleted rows, whichever trigger, rule or function did it."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...mcp import Refusal, to_json
from ..changes import NO_DELETING
from ..engine import Job
from .dialect import tokens_of
from .session import Session

# By table, with the partitions of one added up. Behind a pooler, they may not start at 0.
_COUNTS = """
    SELECT coalesce(pg_partition_root(oid), oid)::oid AS id, bool_or(relispartition) AS is_split,
      sum(pg_stat_get_xact_tuples_deleted(oid)) AS deleted,
      sum(pg_stat_get_xact_tuples_inserted(oid)) AS inserted
    FROM pg_class
    WHERE relkind = 'r' AND relpersistence <> 't' AND pg_stat_get_xact_tuples_deleted(oid)
        + pg_stat_get_xact_tuples_inserted(oid) > 0
      AND (relnamespace <> 'pg_catalog'::regnamespace OR relname = 'pg_largeobject_metadata')
    GROUP BY 1"""

# An UPDATE ($2) moves a row to another partition by deleting and inserting it. TRUNCATE and DROP
# count nothing, but show by their lock.
_VERDICT = f"""
    SELECT CASE WHEN NOT current_setting('track_counts')::boolean THEN 'unknown' WHEN EXISTS (
      SELECT FROM ({_COUNTS}) AS now
      LEFT JOIN json_to_recordset($1) AS before (id oid, deleted numeric, inserted numeric) USING (id)
      WHERE now.deleted - coalesce(before.deleted, 0)
        > CASE WHEN is_split AND $2 THEN now.inserted - coalesce(before.inserted, 0) ELSE 0 END
    ) OR EXISTS (
      SELECT FROM pg_locks LEFT JOIN pg_class ON oid = relation
      WHERE pid = pg_backend_pid() AND locktype = 'relation' AND mode = 'AccessExclusiveLock'
        AND (oid IS NULL OR relkind = 'r' AND relpersistence <> 't')
    ) THEN 'deleted' END AS verdict"""


@contextmanager
def refusing_deletions(session: Session, job: Job) -> Iterator[None]:
    """The block runs the job's statement. The commit comes after it."""
    if job.rules.may_delete:
        yield
        return

    before = to_json(session.read_records(_COUNTS))
    may_move_rows = any(token.word == "UPDATE" for token in tokens_of(job.statement.sql))
    yield

    # Deferred triggers would otherwise run after this check.
    session.run_script("SET CONSTRAINTS ALL IMMEDIATE")
    [row] = session.read_records(_VERDICT, before, may_move_rows)
    if row["verdict"] == "deleted":
        raise Refusal(f"{NO_DELETING} A trigger, rule or function would have deleted some.")
    if row["verdict"] == "unknown":
        raise Refusal(f"{NO_DELETING} To hold to that, it needs PostgreSQL's track_counts on.")
