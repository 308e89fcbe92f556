"""Calls the logic's functions, so that a slow one holds up no other request."""

import asyncio
import inspect
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from typing import Any

from .types import Context

PATIENCE_SECONDS = 0.1
MAX_THREADS = 64

_in_order = ThreadPoolExecutor(1)
_side_by_side = ThreadPoolExecutor(MAX_THREADS)


async def _in_thread(work: Callable[[], Any]) -> Any:
    """Quick calls run in the order they came. One that is kept waiting gets its own thread."""
    loop = asyncio.get_running_loop()
    finished = asyncio.Event()
    job = _in_order.submit(work)

    def wake(job: Future[Any]) -> None:
        if not job.cancelled():
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(finished.set)

    def overtake() -> None:
        nonlocal job
        if job.cancel():
            job = _side_by_side.submit(work)
            job.add_done_callback(wake)

    job.add_done_callback(wake)
    timer = loop.call_later(PATIENCE_SECONDS, overtake)
    try:
        await finished.wait()
        return job.result()
    finally:
        timer.cancel()
        job.cancel()


async def call(function: Callable[..., Any], /, *args: object, **named: object) -> Any:
    work = partial(function, *args, **named)
    result = work() if inspect.iscoroutinefunction(function) else await _in_thread(work)
    return await result if inspect.isawaitable(result) else result


@cache
def _parameters(function: Callable[..., Any]) -> tuple[dict[str, str], list[str]]:
    """The parameters that are spelled with a last underscore, and those that take the context."""
    parameters = inspect.signature(function).parameters.values()
    return (
        {each.name[:-1]: each.name for each in parameters if each.name.endswith("_")},
        [each.name for each in parameters if each.annotation in (Context, "Context")],
    )


async def call_by_name(
    function: Callable[..., Any], arguments: Mapping[str, object], context: Context
) -> Any:
    spelling, contexts = _parameters(function)
    named = {spelling.get(name, name): value for name, value in arguments.items()}
    try:
        return await call(function, **named, **dict.fromkeys(contexts, context))
    except asyncio.CancelledError:
        context.cancel()
        raise
