"""Serves FastMCP's stateless handler for both eras, from the open port to a graceful end."""

import asyncio
import socket
import sys
from collections.abc import Collection
from types import FrameType

import uvicorn

from ..app import create_app
from ..stdio import exit_soon
from ..types import Refusal, Server
from .auth import create_guard
from .gate import Gate
from .notices import Notices
from .settings import Settings

DRAIN_SECONDS = 8
"""Within the 10 seconds that Docker allows between SIGTERM and SIGKILL."""
CLEAN_UP_SECONDS = 0.5
KEEP_ALIVE_SECONDS = 75
"""Longer than proxies keep an idle connection, so that none is closed just as it is reused."""


class _Uvicorn(uvicorn.Server):
    """Leaves a signal to us. By itself it would cut event streams short, replies and all."""

    def __init__(self, gate: Gate) -> None:
        config = uvicorn.Config(
            gate,
            log_level="warning",
            ws="none",
            proxy_headers=False,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
        )
        super().__init__(config)
        self._loop = asyncio.get_running_loop()
        self.signalled = asyncio.Event()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._loop.call_soon_threadsafe(self.signalled.set)


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.bind else socket.AF_INET
    try:
        listener = socket.create_server((settings.bind, settings.port), family=family)
    except OSError as error:
        raise Refusal(f"Cannot listen: {error}. Try another --port or --bind.") from None
    # asyncio sets this only on sockets of its own. Without it, each reply waits some 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def _finish(calls: Collection[asyncio.Future[None]], seconds: float) -> None:
    if calls:
        await asyncio.wait(calls, timeout=seconds)


async def _serve(server: Server, settings: Settings) -> None:
    app = create_app(server)
    notices = Notices(server, app)
    # The gate checks Host, Origin and size. A body that it passes on may have grown by escapes.
    sdk = app.http_app(
        "/mcp",
        stateless_http=True,
        json_response=False,
        host_origin_protection=False,
        max_request_body_size=sys.maxsize,
    )
    gate = Gate(sdk, create_guard(app, settings), settings)
    listener = _listen(settings)
    web = _Uvicorn(gate)

    async def drain() -> None:
        await web.signalled.wait()
        gate.is_open = False
        for each in web.servers:
            each.close()
        await _finish([end for end, call in gate.calls.items() if not call.listens], DRAIN_SECONDS)
        notices.streams.close()
        await _finish(list(gate.calls), CLEAN_UP_SECONDS)
        for connection in list(web.server_state.connections):
            connection.transport.close()  # This cancels what still runs.
        web.should_exit = True
        exit_soon(0)

    host, port = listener.getsockname()[:2]
    print(f"Listening on http://{f'[{host}]' if ':' in host else host}:{port}/mcp", file=sys.stderr)
    await asyncio.gather(web.serve([listener]), drain())


def serve_http(server: Server, settings: Settings) -> None:
    asyncio.run(_serve(server, settings))
