"""Calls the logic's functions, so that a slow one holds up no other request."""

import asyncio
import inspect
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from typing import Any

from .context import Context, running_request
from .signatures import signature_of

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
    result = (
        work()
        if inspect.iscoroutinefunction(function)
        else await _in_thread(partial(copy_context().run, work))
    )
    return await result if inspect.isawaitable(result) else result


async def call_by_name(
    function: Callable[..., Any], arguments: Mapping[str, object], context: Context
) -> Any:
    running_request.set(context)
    try:
        return await call(signature_of(function).bind(arguments, context))
    except asyncio.CancelledError:
        context.cancel()
        raise
