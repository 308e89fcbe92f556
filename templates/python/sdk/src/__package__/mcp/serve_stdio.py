"""Runs FastMCP over our own line framing, because its stdio transport has no size limit, drops bad
lines in silence, and loses the replies that are due at end of input."""

import asyncio
import math
import uuid
from contextlib import suppress

import anyio
from anyio.abc import TaskGroup
from fastmcp import FastMCP
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter

from .app import create_app, protocol_of
from .definitions import Server
from .protocol import LEGACY_VERSIONS, Message, Params, cancelled_id, is_modern, unknown_method
from .stdio import connect, send
from .subscriptions import Subscriptions

_OWN_ID = str(uuid.uuid4())
_HELLO = {
    "protocolVersion": LEGACY_VERSIONS[0],
    "capabilities": {},
    "clientInfo": {"name": "unknown", "version": "0"},
}


class _Connection:
    """FastMCP holds a connection to one era, so each era gets its own."""

    def __init__(self, app: FastMCP, tasks: TaskGroup) -> None:
        self._requests, requests = anyio.create_memory_object_stream[SessionMessage](math.inf)
        replies, self._replies = anyio.create_memory_object_stream[SessionMessage]()
        protocol = protocol_of(app)
        tasks.start_soon(protocol.run, requests, replies, protocol.create_initialization_options())
        tasks.start_soon(self._send_replies)

    def forward(self, message: Params) -> None:
        with suppress(ValueError):  # Only a response can still be malformed, and it gets no answer.
            checked = jsonrpc_message_adapter.validate_python({"jsonrpc": "2.0", **message})
            self._requests.send_nowait(SessionMessage(checked))

    async def _send_replies(self) -> None:
        async for reply in self._replies:
            message = reply.message.model_dump(by_alias=True, exclude_unset=True)
            if message.get("id") != _OWN_ID:
                send(message)


async def _serve(server: Server) -> None:
    subscriptions = Subscriptions(server, send)
    app = create_app(server, subscriptions.legacy_methods())
    is_initialized = False

    def receive(message: Message) -> None:
        nonlocal is_initialized
        id, method, params = message
        if subscriptions.receive(message):
            return
        if id is None:
            legacy.forward({"method": method, "params": params})
            if cancelled_id(message) is not None:
                modern.forward({"method": method, "params": params})
        elif is_modern(params) and method == "initialize":
            send(unknown_method(method).response(id))
        elif is_modern(params):
            modern.forward(message._asdict())
        else:
            # A person at a shell makes no handshake, or half of one, and FastMCP insists on it.
            if method == "initialize":
                params = _HELLO | params
            elif not is_initialized:
                legacy.forward({"id": _OWN_ID, "method": "initialize", "params": _HELLO})
            is_initialized = True
            legacy.forward({"id": id, "method": method, "params": params})

    async with app.lifespan_context(), anyio.create_task_group() as tasks:
        legacy, modern = _Connection(app, tasks), _Connection(app, tasks)
        await connect(receive, legacy.forward)
        subscriptions.close()
        tasks.cancel_scope.cancel()


def serve_stdio(server: Server) -> None:
    asyncio.run(_serve(server))
