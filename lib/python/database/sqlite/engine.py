"""Runs statements on a SQLite file, in child processes."""

from contextlib import AbstractAsyncContextManager
from pathlib import Path
from threading import Event
from typing import TypeVar

from ...data.path import resolve_data_path
from ...mcp import Refusal
from ..engine import Job, Outcome, Rules
from ..hidden import Hidden
from ..rows import Rows
from .dialect import DIALECT
from .requests import Commit, Failure, FindHidden, Read, Write
from .structure import STRUCTURE
from .worker_pool import Worker, WorkerPool

Result = TypeVar("Result")


def _result_of(reply: Result | Failure) -> Result:
    if isinstance(reply, Failure):
        raise Refusal(reply.message)
    return reply


class Sqlite:
    dialect = DIALECT
    structure = STRUCTURE

    def __init__(
        self,
        *,
        variable: str,
        default_path: str,
        server_name: str,
        sample_script: Path | None = None,
    ) -> None:
        """`sample_script` builds the file at `default_path`, if that is used and is missing."""
        self._variable = variable
        self._file = resolve_data_path(
            variable=variable, default_path=default_path, server_name=server_name
        )
        self._pool = WorkerPool()

        if sample_script and not self._file.exists():
            from .sample import create_sample

            create_sample(self._file, variable, default_path, sample_script)
        self._require_file()

    async def read(self, job: Job) -> Rows:
        async with self._lend_worker(job.rules) as worker:
            reply: Rows | Failure = await worker.ask(Read(self._file, job))
        return _result_of(reply)

    async def change(self, job: Job, may_have_committed: Event) -> Outcome:
        """The commit is a request of its own, so that a cancelled change is never committed."""
        async with self._lend_worker(job.rules) as worker:
            reply: Outcome | Failure = await worker.ask(Write(self._file, job))
            if isinstance(reply, Outcome):
                may_have_committed.set()
                failure: Failure | None = await worker.ask(Commit())
                reply = failure or reply

        if isinstance(reply, Failure) and not reply.is_uncertain:
            may_have_committed.clear()
        return _result_of(reply)

    async def find_hidden(self, rules: Rules) -> Hidden:
        async with self._lend_worker(rules) as worker:
            reply: Hidden | Failure = await worker.ask(FindHidden(self._file, rules))
        return _result_of(reply)

    def _require_file(self) -> None:
        if not self._file.exists():
            raise Refusal(
                f"{self._file} does not exist. Set {self._variable} to the path of a SQLite file."
            )

    def _lend_worker(self, rules: Rules) -> AbstractAsyncContextManager[Worker]:
        self._require_file()
        return self._pool.lend(rules.seconds)
