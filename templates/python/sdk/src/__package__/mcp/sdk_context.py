"""Joins the project's functions to the SDK's session: their context, errors and results."""

import asyncio
import logging
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import asynccontextmanager

from fastmcp.exceptions import ToolError
from fastmcp.server.dependencies import get_context
from fastmcp.tools import ToolResult
from mcp import ServerSession
from mcp.types import CallToolResult

from .context import Context
from .protocol import Params, explain_to_client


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


@asynccontextmanager
async def serving_tool_call() -> AsyncIterator[Context]:
    """FastMCP shows the model the text of a ToolError, so a Refusal becomes one."""
    try:
        async with context_for(get_context().session) as context:
            yield context
    except ToolError:
        raise
    except (Exception, SystemExit) as error:  # A library such as argparse may call sys.exit.
        raise ToolError(explain_to_client(error), log_level=logging.DEBUG) from None


def to_tool_result(result: Params) -> ToolResult:
    return ToolResult.from_mcp_result(CallToolResult.model_validate(result))
