"""What stands before the SDK: /health, the guards in their order, and the log."""

import asyncio
import re
import sys
import time
from dataclasses import dataclass, field

from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import Message as Event
from starlette.types import Receive, Scope, Send

from ..call_log import logs_json, timestamp, write_entry
from .guard import Guard
from .handlers import ENDPOINT, Handlers
from .request import Answer, Message, RateLimit, message_of, name_in, refuse
from .settings import Settings

ABANDONED = "abandoned"


@dataclass
class Call:
    """What is known so far of a request in flight."""

    request: Request
    started: float = field(default_factory=time.monotonic)
    user: str | None = None
    expires_at: int | None = None
    message: Message | None = None
    status: int | str | None = None

    @property
    def listens(self) -> bool:
        return self.message is not None and self.message.method == "subscriptions/listen"

    def log(self) -> None:
        if not logs_json():
            self._log_text()
        elif self.status in (401, 403, 429):  # A call that gets further is logged where it ends.
            method = self.message and self.message.method
            name = self.message and name_in(self.message)
            write_entry(self.started, caller=self.user, method=method, name=name, outcome="denied")

    def _log_text(self) -> None:
        """Leaves out arguments, URIs and headers, and keeps a client's text from forging a line."""
        message = self.message
        asked = [message.method, name_in(message)] if message else [self.request.method]
        words = [self.user or "-", *asked]
        safe = [re.sub("[^!-~]", "?", word[:80]) for word in words if isinstance(word, str)]

        milliseconds = (time.monotonic() - self.started) * 1000
        status = self.status or ABANDONED
        sys.stderr.write(f"{timestamp()} {' '.join(safe)} {status} {milliseconds:.0f}ms\n")


def _host_in(text: str) -> str | None:
    """The host of a URL, an Origin or a Host, without the brackets of an IPv6 address."""
    match = re.fullmatch(r"(?:https?://)?(\[.+\]|[^:/]+)(:\d+)?(/.*)?", text.lower())
    return match[1].strip("[]") if match else None


class Gate:
    def __init__(self, handlers: Handlers, guard: Guard, settings: Settings) -> None:
        self._handlers = handlers
        self._guard = guard
        self._limit = RateLimit(settings.requests_per_minute)
        self._own_names = {"localhost", "127.0.0.1", "::1"}
        if public_name := _host_in(settings.public_url or ""):
            self._own_names.add(public_name)

        self.is_open = True
        self.calls: dict[asyncio.Future[None], Call] = {}
        """The requests in flight, each under a future that ends with it."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not self.is_open:
            stopping = refuse(503, "The server is stopping", {"connection": "close"})
            await stopping.response(scope, receive, send)
        elif scope["path"] == "/health":
            await JSONResponse({"status": "ok"})(scope, receive, send)
        else:
            await self._serve(scope, receive, send)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def receive_noting_hang_up() -> Event:
            event = await receive()
            if event["type"] == "http.disconnect":
                call.status = call.status or ABANDONED
            return event

        async def send_noting_status(event: Event) -> None:
            call.status = call.status or event.get("status")
            await send(event)

        call = Call(Request(scope, receive_noting_hang_up))
        ended = asyncio.get_running_loop().create_future()
        self.calls[ended] = call
        try:
            message = await self._admit(call)
            await self._forward(call, message, send_noting_status)
        except Answer as answer:
            await answer.response(scope, receive, send_noting_status)
        except ClientDisconnect:
            pass
        finally:
            del self.calls[ended]
            ended.set_result(None)
            call.log()

    async def _admit(self, call: Call) -> Message:
        """Gives the request's message, or raises the answer with which it is turned away."""
        request = call.request
        await self._check_address(request)

        peer = request.client.host if request.client else ""
        try:
            caller = await self._guard.identify(request)
        except Answer:
            # Strangers are counted apart, so that they cannot lock out a team behind one proxy.
            self._limit.count(peer)
            raise
        request.scope["user"] = AuthenticatedUser(caller)
        call.user = caller.subject or caller.client_id
        call.expires_at = caller.expires_at
        self._limit.count(f"{peer} {call.user}")

        if request.method != "POST":
            raise refuse(405, "Use POST", {"allow": "POST"})
        call.message = await message_of(request)
        await self._guard.permit(request, caller, call.message)
        if call.listens:
            self._check_room_for_stream(call.user)
        return call.message

    async def _check_address(self, request: Request) -> None:
        # A web page can point a name of its own at this machine, but not an address.
        host = _host_in(request.headers.get("host", ""))
        if host not in self._own_names and host != request.scope["server"][0]:
            raise refuse(403, "Unknown Host. The server's public name belongs in MCP_PUBLIC_URL.")
        if document := await self._guard.publish(request):
            raise Answer(200, document, {"access-control-allow-origin": "*"})
        if _host_in(request.headers.get("origin") or "localhost") not in self._own_names:
            raise refuse(403, "Foreign Origin")
        if request.scope["path"].removesuffix("/") != ENDPOINT:
            raise refuse(404, f"The endpoint is {ENDPOINT}")

    def _check_room_for_stream(self, user: str | None) -> None:
        most = self._guard.max_streams
        streams = sum(call.listens and call.user == user for call in self.calls.values())
        if most is not None and streams > most:
            raise refuse(429, f"A caller may have {most} open streams")

    async def _forward(self, call: Call, message: Message, send: Send) -> None:
        """A stream of notices lasts no longer than the token that opened it."""
        if not call.listens or call.expires_at is None:
            await self._handlers.forward(message, call.request, send)
            return
        try:
            async with asyncio.timeout(call.expires_at - time.time()):
                await self._handlers.forward(message, call.request, send)
        except TimeoutError:
            if call.status is None:
                raise refuse(401, "The token has expired") from None
            await send({"type": "http.response.body"})
