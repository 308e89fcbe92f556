"""Hands a checked message to FastMCP's stateless HTTP handler."""

import json
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from fastmcp import FastMCP
from fastmcp.server.http import StarletteWithLifespan
from mcp.server.auth.middleware.auth_context import AuthContextMiddleware
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Send
from starlette.types import Message as Event

from .request import Message

ENDPOINT = "/mcp"


@dataclass
class Handlers:
    streaming: ASGIApp
    plain: ASGIApp
    """For a client that does not ask for an event stream. It gets the result without progress."""

    async def forward(self, message: Message, request: Request, send: Send) -> None:
        """The SDK gets the message as it was checked, so the two cannot read it differently."""
        takes_events = "text/event-stream" in request.headers.get("accept", "").lower()
        needs_events = message.method == "subscriptions/listen"
        handler = self.streaming if takes_events or needs_events else self.plain

        body = json.dumps(message.model_dump(exclude_unset=True)).encode()
        scope = {**request.scope, "path": ENDPOINT}
        headers = MutableHeaders(scope=scope)
        headers["accept"] = "application/json, text/event-stream"
        headers["content-type"] = headers.get("content-type", "").lower()
        headers["content-length"] = str(len(body))
        unread: list[Event] = [{"type": "http.request", "body": body}]

        async def receive() -> Event:
            return unread.pop() if unread else await request.receive()

        await handler(scope, receive, send)


@asynccontextmanager
async def sdk_handlers(app: FastMCP) -> AsyncIterator[Handlers]:
    streaming = _create_handler(app, json_response=False)
    plain = _create_handler(app, json_response=True)
    async with streaming.lifespan(streaming), plain.lifespan(plain):
        # From these the SDK learns who is calling, and binds the state between rounds to them.
        yield Handlers(AuthContextMiddleware(streaming), AuthContextMiddleware(plain))


def _create_handler(app: FastMCP, *, json_response: bool) -> StarletteWithLifespan:
    # The gate checks Host, Origin and size. A body that it passes on may have grown by escapes.
    return app.http_app(
        ENDPOINT,
        stateless_http=True,
        json_response=json_response,
        host_origin_protection=False,
        max_request_body_size=sys.maxsize,
    )
