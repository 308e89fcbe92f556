"""Keeps child processes for statements. A kill stops even what SQLite's own interrupt cannot."""

import asyncio
import pickle
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any

from ...mcp import Refusal
from ..limits import time_limit
from .requests import Failure, Request

_START_LIMIT_SECONDS = 10
_IMPORT_ROOT = Path(__file__).parents[__name__.count(".")]


class Worker:
    """A process that runs worker.py."""

    def __init__(self) -> None:
        command = [sys.executable, "-c", f"from {__package__}.worker import serve; serve()"]
        self.process = Popen(command, stdin=PIPE, stdout=PIPE, cwd=_IMPORT_ROOT)
        self._is_ready = False

    async def wait_until_ready(self) -> None:
        """A new worker writes one byte when it has started."""
        assert self.process.stdout
        if self._is_ready:
            return
        try:
            async with asyncio.timeout(_START_LIMIT_SECONDS):
                await asyncio.to_thread(self.process.stdout.read, 1)
        except TimeoutError:
            message = f"SQLite did not start within {_START_LIMIT_SECONDS} s. Try again."
            raise Refusal(message) from None
        self._is_ready = True

    async def ask(self, request: Request) -> Any:
        """Gives the result, or a `Failure`."""
        return await asyncio.to_thread(self._exchange, request)

    def _exchange(self, request: Request) -> object:
        assert self.process.stdin and self.process.stdout
        try:
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
            return pickle.load(self.process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.process.kill()
            self.process.wait()
            message = "The statement's process ended, perhaps for lack of memory."
            return Failure(message, is_uncertain=True)


class WorkerPool:
    def __init__(self) -> None:
        self._idle: list[Worker] = []

    @asynccontextmanager
    async def lend(self, seconds: int) -> AsyncIterator[Worker]:
        """If the block is cancelled or reaches the time limit, the worker is killed."""
        worker = self._take()
        try:
            # A slow start is not the statement's fault, so it comes before the time limit.
            await worker.wait_until_ready()
            async with time_limit(seconds):
                yield worker
        except BaseException:
            worker.process.kill()
            raise
        self._idle.append(worker)

    def _take(self) -> Worker:
        while self._idle:
            worker = self._idle.pop()
            if worker.process.poll() is None:
                return worker
        return Worker()
