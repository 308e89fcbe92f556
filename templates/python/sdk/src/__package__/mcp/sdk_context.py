"""Joins the `Context` of the project's functions to the SDK's session."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import asynccontextmanager

from mcp import ServerSession

from .context import Context


@asynccontextmanager
async def context_for(session: ServerSession) -> AsyncIterator[Context]:
    """The block ends only once its progress is sent, so that the result comes last."""
    loop = asyncio.get_running_loop()
    reports: list[Future[None]] = []

    def report(done: float, total: float | None, message: str | None) -> None:
        sending = session.report_progress(done, total, message)
        reports.append(asyncio.run_coroutine_threadsafe(sending, loop))

    yield Context(report)
    await asyncio.gather(*map(asyncio.wrap_future, reports))
