"""Hands statements to the engine in turn, each with the rules that hold for its author."""

import asyncio
from collections.abc import Sequence
from threading import Event

from ..mcp import Refusal, check_may_write
from .changes import Change, change_of, failed_change
from .engine import Access, Engine, Job, Rules
from .hidden import Hidden
from .limits import Size, read_time_limit
from .rows import Rows, Statement, Window


class Runner:
    def __init__(
        self, engine: Engine, access: Access, hide: Sequence[str], show: Sequence[str]
    ) -> None:
        self.engine = engine
        self.rules = Rules(access, hide, may_delete=access == "full", seconds=read_time_limit())
        """Those for a client's SQL."""
        self._show = [entry.lower() for entry in show]
        self._reads = asyncio.Semaphore(4)
        # One at a time keeps changes in order, and one that waits for a lock holds up no read.
        self._changes = asyncio.Semaphore(1)

    async def read(self, statement: Statement, size: Size, cursor: str | None = None) -> Rows:
        async with self._reads:
            return await self.engine.read(self._job_of(statement, size, cursor))

    async def change(self, statement: Statement, size: Size) -> Change:
        check_may_write()
        if self.rules.access == "read":
            raise Refusal("This server only reads. A change needs --access write.")

        job = self._job_of(statement, size)
        may_have_committed = Event()
        try:
            async with self._changes:
                return change_of(await self.engine.change(job, may_have_committed))
        except Refusal as refusal:
            raise failed_change(refusal, may_have_committed.is_set()) from None

    async def find_hidden(self) -> Hidden:
        """It is asked anew each time, since any program may add a view."""
        if not self.rules.hide:
            return Hidden()
        async with self._reads:
            return await self.engine.find_hidden(self.rules)

    def _job_of(self, statement: Statement, size: Size, cursor: str | None = None) -> Job:
        rules = self.rules._replace(
            hide=self.rules.hide if statement.author == "client" else (),
            may_delete=self.rules.may_delete or not statement.author,
        )
        show = None if statement.show_secrets else self._shown_in(statement)
        return Job(statement, Window(size, show, cursor), rules)

    def _shown_in(self, statement: Statement) -> list[str]:
        """A result's columns have no table, so `TABLE.COLUMN` holds where the SQL names that table."""
        if not any("." in entry for entry in self._show):
            return self._show
        names = {token.name for token in self.engine.dialect.tokens_of(statement.sql)}
        paths = [entry.split(".") for entry in self._show]
        return self._show + [path[-1] for path in paths if len(path) > 1 and path[-2] in names]
