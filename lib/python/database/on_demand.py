"""One of several sources may neither slow the server's start nor stop it."""

from collections.abc import Callable
from functools import cache
from threading import Event

from .engine import Dialect, Engine, Job, Outcome, Rules, Structure
from .hidden import Hidden
from .rows import Rows


class OnDemand:
    """An engine that its first statement loads and opens. After a failure, the next tries again."""

    def __init__(self, dialect: Dialect, structure: Structure, open: Callable[[], Engine]) -> None:
        self.dialect = dialect
        self.structure = structure
        self._engine = cache(open)

    async def read(self, job: Job) -> Rows:
        return await self._engine().read(job)

    async def change(self, job: Job, may_have_committed: Event) -> Outcome:
        return await self._engine().change(job, may_have_committed)

    async def find_hidden(self, rules: Rules) -> Hidden:
        return await self._engine().find_hidden(rules)
