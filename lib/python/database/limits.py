"""How much a statement may return, and how long it may run."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from ..mcp import Refusal


class Size(NamedTuple):
    rows: int
    bytes: int


RESULT_SIZE = Size(rows=200, bytes=38_000)
STRUCTURE_SIZE = Size(rows=500, bytes=28_000)
WHOLE_SCHEMA_SIZE = Size(rows=1_000_000, bytes=64_000_000)
"""For what is searched, and never sent."""
SAMPLE_SIZE = Size(rows=3, bytes=10_000)
MEMORY_LIMIT_MIB = 256


def read_time_limit() -> int:
    setting = os.environ.get("MCP_QUERY_SECONDS") or "10"
    if not (setting.strip().isdecimal() and 1 <= int(setting) <= 3600):
        raise Refusal("MCP_QUERY_SECONDS must be a whole number from 1 to 3600.")
    return int(setting)


def wait_limit(seconds: int) -> float:
    """A wait for a lock or a connection ends before the time limit, so the error names the cause."""
    return seconds * 0.8


@asynccontextmanager
async def time_limit(seconds: int) -> AsyncIterator[None]:
    """Cancels the block at the time limit."""
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise Refusal(
            f"The statement timed out after {seconds} s and was stopped. Narrow it."
        ) from None
