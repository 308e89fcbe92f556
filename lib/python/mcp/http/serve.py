"""Serves FastMCP's stateless handler for both eras, from the open port to a graceful end."""

import asyncio
import socket
import sys
from collections.abc import Callable, Collection
from types import FrameType

import uvicorn
from fastmcp import FastMCP
from mcp.server.context import CallNext, HandlerResult

from ..context import Refusal
from ..definitions import Server
from ..sdk import stdio
from ..sdk.adapter import Request, add_definitions
from ..sdk.internals import protocol_server_of
from ..sdk.notices import Notices
from ..shutdown import exit_within, run_to_end
from .gate import Gate
from .guard import Guard
from .handlers import sdk_handlers
from .settings import Settings, http_settings
from .stalls import KEEP_ALIVE_SECONDS, close_stalled

CreateGuard = Callable[[FastMCP, Settings], Guard]

DRAIN_SECONDS = 8
"""Within the 10 seconds that Docker allows between SIGTERM and SIGKILL."""
CLEAN_UP_SECONDS = 0.5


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
        watching = asyncio.create_task(close_stalled(self.server_state.connections))
        await asyncio.gather(super().main_loop(), self._drain())
        watching.cancel()

    async def _drain(self) -> None:
        await self._signalled.wait()
        self._gate.is_open = False
        self.servers[0].close()
        calls = self._gate.calls
        ordinary = [ended for ended, call in calls.items() if not call.listens]
        await _finish(ordinary, DRAIN_SECONDS)

        self._notices.close()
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


async def _promise_legacy_clients_no_notices(ctx: Request, call_next: CallNext) -> HandlerResult:
    """Without a session, they have no stream to hear of changes on."""
    result = await call_next(ctx)
    if ctx.method == "initialize" and isinstance(result, dict):
        offered = result["capabilities"].get("resources", {})
        offered.update(dict.fromkeys(offered, False))
    return result


async def _serve(server: Server, app: FastMCP, guard: Guard, settings: Settings) -> None:
    protocol_server_of(app).middleware.append(_promise_legacy_clients_no_notices)
    add_definitions(app, server)
    notices = Notices(server, app)
    listener = _listen(settings)
    async with sdk_handlers(app) as handlers:
        await _Uvicorn(Gate(handlers, guard, settings), notices).serve([listener])


def serve(server: Server, app: FastMCP, create_guard: CreateGuard) -> None:
    """Serves stdio, or HTTP if the command line has `--http`."""
    if settings := http_settings():
        run_to_end(_serve(server, app, create_guard(app, settings), settings))
    else:
        stdio.serve(server, app)
