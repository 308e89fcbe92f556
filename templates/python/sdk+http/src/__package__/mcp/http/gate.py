"""What stands before the SDK: /health, the guards in their order, and the log."""

import asyncio
import json
import re
import sys
import time
from dataclasses import dataclass
from datetime import UTC, datetime

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as Event

from ..protocol import Message, present
from .guard import Guard
from .request import Answer, RateLimit, read_message, refuse
from .settings import Settings

ABANDONED = "abandoned"


@dataclass
class Call:
    request: Request
    user: str = "-"
    message: Message | None = None
    status: int | str | None = None

    @property
    def listens(self) -> bool:
        return self.message is not None and self.message.method == "subscriptions/listen"

    def log(self, seconds: float) -> None:
        """Leaves out arguments, URIs and headers, and keeps a client's text from forging a line."""
        _, method, params = self.message or Message(None, self.request.method, {})
        words = [self.user, method, params.get("name")]
        safe = [re.sub("[^!-~]", "?", word[:80]) for word in words if isinstance(word, str)]
        now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        status = self.status or ABANDONED
        sys.stderr.write(f"{now} {' '.join(safe)} {status} {seconds * 1000:.0f}ms\n")


def _host_in(text: str) -> str | None:
    """The host of a URL, an Origin or a Host, without the brackets of an IPv6 address."""
    match = re.fullmatch(r"(?:https?://)?(\[.+\]|[^:/]+)(:\d+)?(/.*)?", text.lower())
    return match[1].strip("[]") if match else None


class Gate:
    def __init__(self, sdk: ASGIApp, guard: Guard, settings: Settings) -> None:
        self._sdk = sdk
        self._guard = guard
        self._limit = RateLimit(settings.requests_per_minute)
        self._names = {"localhost", "127.0.0.1", "::1", _host_in(settings.public_url or "")} - {
            None
        }
        self.is_open = True
        self.calls: dict[asyncio.Future[None], Call] = {}
        """The requests in flight, each under a future that ends with it."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._sdk(scope, receive, send)
        if not self.is_open:
            stopping = refuse(503, "The server is stopping", {"connection": "close"})
            return await stopping.response(scope, receive, send)
        if scope["path"] == "/health":
            return await JSONResponse({"status": "ok"})(scope, receive, send)

        async def noting_hang_up() -> Event:
            event = await receive()
            if event["type"] == "http.disconnect":
                call.status = call.status or ABANDONED
            return event

        async def noting_status(event: Event) -> None:
            call.status = call.status or event.get("status")
            await send(event)

        call = Call(Request(scope, noting_hang_up))
        started = time.monotonic()
        ended = asyncio.get_running_loop().create_future()
        self.calls[ended] = call
        try:
            await self._forward(await self._admit(call), call.request, noting_status)
        except Answer as answer:
            await answer.response(scope, receive, noting_status)
        except ClientDisconnect:
            pass
        finally:
            del self.calls[ended]
            ended.set_result(None)
            call.log(time.monotonic() - started)

    async def _admit(self, call: Call) -> Message:
        request, headers = call.request, call.request.headers
        # A web page can point a name of its own at this machine, but not an address.
        if _host_in(headers.get("host", "")) not in {*self._names, request.scope["server"][0]}:
            raise refuse(403, "Unknown Host. The server's public name belongs in MCP_PUBLIC_URL.")
        if document := self._guard.publish(request):
            raise Answer(200, document, {"access-control-allow-origin": "*"})
        if _host_in(headers.get("origin") or "localhost") not in self._names:
            raise refuse(403, "Foreign Origin")
        if request.scope["path"] != "/mcp":
            raise refuse(404, "The endpoint is /mcp")

        peer = request.client.host if request.client else ""
        try:
            caller = await self._guard.identify(request)
        except Answer:
            # Strangers are counted apart, so that they cannot lock out a team behind one proxy.
            self._limit.count(peer)
            raise
        call.user = caller.subject or caller.client_id
        self._limit.count(f"{peer} {call.user}")

        if request.method != "POST":
            raise refuse(405, "Use POST", {"allow": "POST"})
        call.message = await read_message(request)
        await self._guard.permit(request, caller, call.message)
        return call.message

    async def _forward(self, message: Message, request: Request, send: Send) -> None:
        """The SDK gets the message as it was checked, so that the two cannot read it differently."""
        body = json.dumps(present(jsonrpc="2.0", **message._asdict())).encode()
        MutableHeaders(scope=request.scope)["content-length"] = str(len(body))
        unread = [{"type": "http.request", "body": body}]

        async def receive() -> Event:
            return unread.pop() if unread else await request.receive()

        await self._sdk(request.scope, receive, send)
