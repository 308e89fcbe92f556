"""Runs FastMCP over the project's own line framing.

FastMCP's stdio transport has no limit on a line, and loses the replies that are due at end of input.
"""

import asyncio
import math
import uuid
from contextlib import suppress

import anyio
from anyio.abc import TaskGroup
from fastmcp import FastMCP
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter

from .app import create_app
from .definitions import Server
from .protocol import LEGACY_VERSIONS, Message, Params, cancelled_id, is_modern, unknown_method
from .protocol_server import add_methods, protocol_server_of
from .stdio import Stdio
from .subscriptions import Subscriptions

_OWN_HANDSHAKE_ID = str(uuid.uuid4())
_DEFAULT_HANDSHAKE = {
    "protocolVersion": LEGACY_VERSIONS[0],
    "capabilities": {},
    "clientInfo": {"name": "unknown", "version": "0"},
}


class _Channel:
    """One connection to FastMCP, in memory."""

    def __init__(self, app: FastMCP, stdio: Stdio, tasks: TaskGroup) -> None:
        self._stdio = stdio
        self._requests, requests = anyio.create_memory_object_stream[SessionMessage](math.inf)
        replies, self._replies = anyio.create_memory_object_stream[SessionMessage]()

        protocol = protocol_server_of(app)
        tasks.start_soon(protocol.run, requests, replies, protocol.create_initialization_options())
        tasks.start_soon(self._send_replies)

    def forward(self, message: Params) -> None:
        with suppress(ValueError):  # Only a response can still be malformed, and it gets no answer.
            checked = jsonrpc_message_adapter.validate_python({"jsonrpc": "2.0", **message})
            self._requests.send_nowait(SessionMessage(checked))

    async def _send_replies(self) -> None:
        async for reply in self._replies:
            message = reply.message.model_dump(by_alias=True, exclude_unset=True)
            if message.get("id") != _OWN_HANDSHAKE_ID:
                self._stdio.send(message)


class _Router:
    """FastMCP holds a connection to one era, so each era gets a channel of its own."""

    def __init__(self, server: Server, app: FastMCP, tasks: TaskGroup) -> None:
        self._stdio = Stdio()
        self._subscriptions = Subscriptions(server, self._stdio.send)
        add_methods(app, self._subscriptions.legacy_methods())
        self._legacy = _Channel(app, self._stdio, tasks)
        self._modern = _Channel(app, self._stdio, tasks)
        self._is_initialized = False

    async def run(self) -> None:
        await self._stdio.serve(self._receive, self._legacy.forward)
        self._subscriptions.close()

    def _receive(self, message: Message) -> None:
        if self._subscriptions.receive(message):
            return

        if message.id is None:
            notification = {"method": message.method, "params": message.params}
            self._legacy.forward(notification)
            if cancelled_id(message) is not None:
                self._modern.forward(notification)
        elif not is_modern(message.params):
            self._forward_legacy(message)
        elif message.method == "initialize":
            self._stdio.send(unknown_method(message.method).response(message.id))
        else:
            self._modern.forward(message._asdict())

    def _forward_legacy(self, request: Message) -> None:
        """A person at a shell makes no handshake, or half of one, and FastMCP insists on it."""
        if request.method == "initialize":
            request = request._replace(params=_DEFAULT_HANDSHAKE | request.params)
        elif not self._is_initialized:
            self._legacy.forward(
                Message(_OWN_HANDSHAKE_ID, "initialize", _DEFAULT_HANDSHAKE)._asdict()
            )
        self._is_initialized = True
        self._legacy.forward(request._asdict())


def serve_stdio(server: Server) -> None:
    async def run() -> None:
        app = create_app(server)
        async with app.lifespan_context(), anyio.create_task_group() as tasks:
            await _Router(server, app, tasks).run()
            tasks.cancel_scope.cancel()

    asyncio.run(run())
