"""Closes connections whose client has stalled, which uvicorn would keep for ever."""

import asyncio
from collections.abc import Collection
from typing import Any

STALL_SECONDS = 60.0
"""For a whole request to arrive, and for a client to take any more of its reply."""
KEEP_ALIVE_SECONDS = 75
"""Longer than proxies keep an idle connection, so that none is closed just as it is reused."""


def _patience_with(connection: Any, stall_seconds: float) -> float | None:
    """None while it is the client that waits."""
    exchange = connection.cycle
    if exchange is None or exchange.more_body or connection.transport.get_write_buffer_size():
        return stall_seconds
    return KEEP_ALIVE_SECONDS + stall_seconds if exchange.response_complete else None


async def close_stalled(connections: Collection[Any], stall_seconds: float = STALL_SECONDS) -> None:
    """Watches uvicorn's connections until it is cancelled."""
    loop = asyncio.get_running_loop()
    since: dict[object, float] = {}
    while True:
        await asyncio.sleep(stall_seconds / 20)
        earlier, since = since, {}
        for connection in list(connections):
            if patience := _patience_with(connection, stall_seconds):
                state = (connection, connection.cycle, connection.transport.get_write_buffer_size())
                since[state] = earlier.get(state, loop.time())
                if loop.time() - since[state] >= patience:
                    connection.transport.abort()
