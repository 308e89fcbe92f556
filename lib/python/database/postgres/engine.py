"""Runs statements on PostgreSQL, each in a thread and on a connection of its own."""

import asyncio
from collections.abc import Callable
from threading import Event
from typing import Literal, TypeVar

from ...mcp import Refusal
from ..engine import Job, Outcome, Rules
from ..hidden import Hidden
from ..limits import time_limit
from ..rows import Rows
from .deletions import refusing_deletions
from .dialect import DIALECT
from .fetch import fetch_rows
from .hiding import find_hidden, require_restricted_role
from .session import Session, decode, transaction
from .structure import STRUCTURE

Result = TypeVar("Result")

# The classes of error with which a commit says that it rolled back: constraints, conflicts, triggers.
_ROLLED_BACK = ("23", "40", "P0")

# A superuser could change the schema by changing rows of pg_catalog.
_CHECK_CATALOGS = """
    DO $$ BEGIN IF EXISTS (
        SELECT FROM pg_locks JOIN pg_class ON oid = relation
        WHERE pid = pg_backend_pid() AND mode = 'RowExclusiveLock' AND relkind = 'r'
            AND relnamespace = 'pg_catalog'::regnamespace AND relname !~ '^pg_largeobject'
    ) THEN RAISE 'a system catalog may not be changed'; END IF; END $$"""


def _read(session: Session, job: Job) -> Rows:
    require_restricted_role(session, job.rules.hide)
    return fetch_rows(session, job, until="full")[0]


def _change(session: Session, job: Job) -> Outcome:
    require_restricted_role(session, job.rules.hide)
    with refusing_deletions(session, job):
        rows, status = fetch_rows(session, job, until="end")

        # WITH … SELECT reports the rows that it returned, whatever it changed. With INTO it makes
        # a table.
        is_full = job.rules.access == "full"
        if decode(status.command_status).startswith("SELECT") and (status.nfields or not is_full):
            raise Refusal("WITH must lead to INSERT, UPDATE, DELETE or MERGE.")
        if not is_full:
            session.run_script(_CHECK_CATALOGS)
    return Outcome(status.command_tuples or 0, rows)


def _commit(session: Session, may_have_committed: Event) -> None:
    may_have_committed.set()
    try:
        session.run_script("COMMIT")
    except Refusal:
        if session.error_code.startswith(_ROLLED_BACK):
            may_have_committed.clear()
        raise


class Postgres:
    """The URL is in the variable. Nothing connects before the first statement."""

    dialect = DIALECT
    structure = STRUCTURE

    def __init__(self, *, variable: str) -> None:
        self._variable = variable

    async def read(self, job: Job) -> Rows:
        return await self._run("BEGIN READ ONLY", job.rules, lambda session: _read(session, job))

    async def change(self, job: Job, may_have_committed: Event) -> Outcome:
        def change_and_commit(session: Session) -> Outcome:
            outcome = _change(session, job)
            _commit(session, may_have_committed)
            return outcome

        return await self._run("BEGIN", job.rules, change_and_commit)

    async def find_hidden(self, rules: Rules) -> Hidden:
        return await self._run(
            "BEGIN READ ONLY", rules, lambda session: find_hidden(session, rules.hide)
        )

    async def _run(
        self,
        begin: Literal["BEGIN", "BEGIN READ ONLY"],
        rules: Rules,
        work: Callable[[Session], Result],
    ) -> Result:
        stop = Event()

        def work_in_transaction() -> Result:
            with transaction(self._variable, begin, rules.seconds, stop) as session:
                return work(session)

        async with time_limit(rules.seconds):
            try:
                return await asyncio.to_thread(work_in_transaction)
            finally:
                stop.set()
