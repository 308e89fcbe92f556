"""Runs the project's functions, so that a slow one holds up no read.

An `async` function runs in the event loop, and a plain one in a thread. Reads and writes have
threads of their own, so writes that wait for a lock cannot use up those of the reads.
"""

import asyncio
import inspect
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import copy_context
from copy import deepcopy
from functools import partial
from typing import Any

from .asking import InputRequired, is_cancelled, run_rounds
from .context import Context, serving
from .signatures import signature_of

Work = Callable[[], Any]

MAX_THREADS = 64
PATIENCE_SECONDS = 0.1
"""How long a read waits for the calls that were sent before it."""


class _Reads:
    """Quick reads share one thread, which is fastest. One that is kept waiting gets its own."""

    def __init__(self) -> None:
        self._shared_thread = ThreadPoolExecutor(1)
        self._more_threads = ThreadPoolExecutor(MAX_THREADS)
        # Without this limit, results would pile up while the client is not reading them.
        self._places = asyncio.Semaphore(MAX_THREADS)

    async def run(self, work: Work) -> Any:
        async with self._places:
            job = self._shared_thread.submit(_for_thread(work))
            try:
                result = asyncio.wrap_future(job)
                await asyncio.wait([result], timeout=PATIENCE_SECONDS)
                if job.cancel():
                    result = _start(work, self._more_threads)
                return await result
            finally:
                result.cancel()
                job.cancel()


class _Writes:
    """Writes run side by side, as those of separate HTTP requests may."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(MAX_THREADS)

    async def run(self, work: Work) -> Any:
        started = work() if inspect.iscoroutinefunction(work) else await _start(work, self._threads)
        return await _finish(started)

    async def let_finish(self) -> None:
        """Gives the writes that were sent before a read their chance to be seen by it."""


class _OrderedWrites(_Writes):
    """Writes run one at a time, in the order in which they were sent."""

    def __init__(self) -> None:
        # A thread cannot be stopped, so a cancelled write may outlast its turn. With only one
        # thread, the next write still starts after it.
        self._threads = ThreadPoolExecutor(1)
        self._turn = asyncio.Lock()
        self._unfinished = 0
        self._turn_started = 0.0

    async def run(self, work: Work) -> Any:
        self._unfinished += 1
        try:
            async with self._turn:
                self._turn_started = time.monotonic()
                return await _finish(await _start(work, self._threads))
        finally:
            self._unfinished -= 1

    async def let_finish(self) -> None:
        patience = self._turn_started + PATIENCE_SECONDS - time.monotonic()
        if self._unfinished and patience > 0:
            with suppress(TimeoutError):
                async with asyncio.timeout(patience), self._turn:
                    pass


_reads = _Reads()
_writes = _Writes()


def keep_writes_in_order() -> None:
    """For a process that serves one connection."""
    global _writes
    _writes = _OrderedWrites()


def _for_thread(work: Work) -> Work:
    """Lets another thread see this task's context variables, such as the running request."""
    variables = copy_context()

    def run() -> Any:
        try:
            return variables.run(work)
        except (StopIteration, GeneratorExit) as error:  # asyncio cannot pass these on.
            raise RuntimeError(f"A function raised {type(error).__name__}") from error

    return run


def _start(work: Work, threads: ThreadPoolExecutor) -> asyncio.Future[Any]:
    return asyncio.wrap_future(threads.submit(_for_thread(work)))


async def _finish(result: object) -> Any:
    return await result if inspect.isawaitable(result) else result


async def _read(work: Work) -> Any:
    await _writes.let_finish()
    return await _finish(work() if inspect.iscoroutinefunction(work) else await _reads.run(work))


@contextmanager
def _only_exceptions() -> Iterator[None]:
    """A function that raises SystemExit, CancelledError or the like has failed, and no more."""
    try:
        yield
    except BaseException as error:
        is_cancellation = isinstance(error, asyncio.CancelledError) and is_cancelled()
        if is_cancellation or isinstance(error, Exception | InputRequired):
            raise
        raise RuntimeError(f"A function raised {type(error).__name__}") from error


async def call(function: Callable[..., Any], *arguments: object) -> Any:
    """For a callback that only reads, such as a completer."""
    with _only_exceptions():
        return await _read(partial(function, *arguments))


async def call_by_name(
    function: Callable[..., Any],
    arguments: Mapping[str, object],
    context: Context,
    *,
    writes: bool = False,
    injected: Mapping[str, object] | None = None,
) -> Any:
    """The `arguments` are the client's. What is `injected` comes from an SDK, and is not copied."""

    def run_function() -> Awaitable[Any]:
        # A function that asks runs again, and must not see what it did to its arguments before.
        given = deepcopy(arguments) if context.can_ask else arguments
        work = signature_of(function).bind({**given, **(injected or {})}, context)
        return _writes.run(work) if writes else _read(work)

    try:
        with serving(context), _only_exceptions():
            return await run_rounds(run_function, context)
    except asyncio.CancelledError:
        context.cancel()
        raise
