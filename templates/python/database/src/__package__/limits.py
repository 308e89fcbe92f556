"""How much a statement may return, how long it may run, and how many run at once."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from .mcp.types import Refusal


class Size(NamedTuple):
    rows: int
    bytes: int


RESULT_SIZE = Size(rows=200, bytes=38_000)
STRUCTURE_SIZE = Size(rows=500, bytes=28_000)
SAMPLE_SIZE = Size(rows=3, bytes=10_000)
MAX_RUNNING = 4

_setting = os.environ.get("MCP_QUERY_SECONDS") or "10"
if not (_setting.strip().isdecimal() and 1 <= int(_setting) <= 3600):
    raise Refusal("MCP_QUERY_SECONDS must be a whole number from 1 to 3600.")
TIME_LIMIT_SECONDS = int(_setting)

_turns = asyncio.Semaphore(MAX_RUNNING)


@asynccontextmanager
async def limited() -> AsyncIterator[None]:
    """Enters the block when its turn comes, and cancels it at the time limit."""
    try:
        async with _turns, asyncio.timeout(TIME_LIMIT_SECONDS):
            yield
    except TimeoutError:
        raise Refusal(
            f"The statement timed out after {TIME_LIMIT_SECONDS} s and was stopped. Narrow it."
        ) from None
