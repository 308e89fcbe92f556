"""Runs FastMCP over our own line framing, because its stdio transport has no size limit, drops bad
lines in silence, and loses the replies that are due at end of input."""

import asyncio
import math
import uuid

import anyio
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter

from .app import create_app, protocol_of
from .protocol import LEGACY_VERSIONS, Message, Params, is_modern, present
from .stdio import connect, send
from .subscriptions import Subscriptions
from .types import Server

_OWN_ID = str(uuid.uuid4())
_HELLO = {
    "protocolVersion": LEGACY_VERSIONS[0],
    "capabilities": {},
    "clientInfo": {"name": "unknown", "version": "0"},
}


async def _serve(server: Server) -> None:
    subscriptions = Subscriptions(server, send)
    app = create_app(server, subscriptions.legacy_methods())
    protocol = protocol_of(app)
    to_app, requests = anyio.create_memory_object_stream[SessionMessage | Exception](math.inf)
    replies, from_app = anyio.create_memory_object_stream[SessionMessage]()
    is_open = False

    def forward(message: Params) -> None:
        try:
            checked = jsonrpc_message_adapter.validate_python({"jsonrpc": "2.0", **message})
        except ValueError as error:
            to_app.send_nowait(error)
        else:
            to_app.send_nowait(SessionMessage(checked))

    def receive(message: Message) -> None:
        nonlocal is_open
        id, method, params = message
        if subscriptions.receive(message):
            return
        # A person at a shell makes no handshake, or half of one, and FastMCP insists on it.
        if method == "initialize":
            params = _HELLO | params
        elif id is not None and not is_open and not is_modern(params):
            forward({"id": _OWN_ID, "method": "initialize", "params": _HELLO})
        is_open = is_open or id is not None
        forward(present(id=id, method=method, params=params))

    async def send_replies() -> None:
        async for reply in from_app:
            message = reply.message.model_dump(by_alias=True, exclude_unset=True)
            if message.get("id") != _OWN_ID:
                send(message)

    async with app.lifespan_context(), anyio.create_task_group() as tasks:
        tasks.start_soon(protocol.run, requests, replies, protocol.create_initialization_options())
        tasks.start_soon(send_replies)
        await connect(receive, forward)
        subscriptions.close()
        tasks.cancel_scope.cancel()


def serve_stdio(server: Server) -> None:
    asyncio.run(_serve(server))
