"""Serves FastMCP's stateless handler for both eras, from the open port to a graceful end."""

import asyncio
import socket
import sys
from collections.abc import Collection
from types import FrameType

import uvicorn

from ..app import create_app
from ..context import Refusal
from ..definitions import Server
from ..shutdown import exit_within
from .auth import create_guard
from .gate import Gate
from .handlers import sdk_handlers
from .notices import Notices
from .settings import Settings

DRAIN_SECONDS = 8
"""Within the 10 seconds that Docker allows between SIGTERM and SIGKILL."""
CLEAN_UP_SECONDS = 0.5
KEEP_ALIVE_SECONDS = 75
"""Longer than proxies keep an idle connection, so that none is closed just as it is reused."""


async def _finish(calls: Collection[asyncio.Future[None]], seconds: float) -> None:
    if calls:
        await asyncio.wait(calls, timeout=seconds)


class _Uvicorn(uvicorn.Server):
    """Drains on a signal. By itself, uvicorn would cut event streams short, replies and all."""

    def __init__(self, gate: Gate, notices: Notices) -> None:
        config = uvicorn.Config(
            gate,
            log_level="warning",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
        )
        super().__init__(config)
        self._gate = gate
        self._notices = notices
        self._loop = asyncio.get_running_loop()
        self._signalled = asyncio.Event()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._loop.call_soon_threadsafe(self._signalled.set)

    async def main_loop(self) -> None:
        address, port = self.servers[0].sockets[0].getsockname()[:2]
        host = f"[{address}]" if ":" in address else address
        print(f"Listening on http://{host}:{port}/mcp", file=sys.stderr)
        await asyncio.gather(super().main_loop(), self._drain())

    async def _drain(self) -> None:
        await self._signalled.wait()
        self._gate.is_open = False
        self.servers[0].close()
        calls = self._gate.calls
        ordinary = [ended for ended, call in calls.items() if not call.listens]
        await _finish(ordinary, DRAIN_SECONDS)

        self._notices.streams.close()
        await _finish(list(calls), CLEAN_UP_SECONDS)
        for connection in list(self.server_state.connections):
            connection.transport.close()  # This cancels what still runs.
        self.should_exit = True
        exit_within()


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.bind else socket.AF_INET
    try:
        listener = socket.create_server((settings.bind, settings.port), family=family)
    except OSError as error:
        raise Refusal(f"Cannot listen: {error}. Try another --port or --bind.") from None
    # asyncio sets this only on sockets of its own. Without it, each reply waits some 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def _serve(server: Server, settings: Settings) -> None:
    app = create_app(server)
    notices = Notices(server, app)
    guard = create_guard(app, settings)
    listener = _listen(settings)
    async with sdk_handlers(app) as handlers:
        await _Uvicorn(Gate(handlers, guard, settings), notices).serve([listener])


def serve_http(server: Server, settings: Settings) -> None:
    asyncio.run(_serve(server, settings))
