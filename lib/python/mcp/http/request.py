"""What a request must be, and how often it may come, before the SDK sees it."""

import json
import math
import time
from collections import Counter
from collections.abc import Mapping

from mcp.types import HEADER_MISMATCH, INVALID_REQUEST, JSONRPCNotification, JSONRPCRequest
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS
from starlette.requests import Request
from starlette.responses import Response

from ..protocol import VERSION_KEY, RpcError
from ..sdk.messages import BadMessage, read_message

Message = JSONRPCRequest | JSONRPCNotification

MAX_BODY_BYTES = 4 * 1024 * 1024
WINDOW_SECONDS = 60


class Answer(Exception):
    """Raised to answer a request that goes no further."""

    def __init__(
        self, status: int, body: object = None, headers: Mapping[str, str] | None = None
    ) -> None:
        content = "" if body is None else json.dumps(body)
        self.response = Response(content, status, headers, "application/json")


def refuse(status: int, reason: str, headers: Mapping[str, str] | None = None) -> Answer:
    return Answer(status, RpcError(INVALID_REQUEST, reason).response(), headers)


class RateLimit:
    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._counts: Counter[str] = Counter()
        self._window_end = 0.0

    def count(self, caller: str) -> None:
        """Refuses the request if it is one too many for this minute."""
        now = time.monotonic()
        if now >= self._window_end:
            self._counts.clear()
            self._window_end = now + WINDOW_SECONDS
        self._counts[caller] += 1
        if self._counts[caller] > self._per_minute:
            headers = {"retry-after": str(math.ceil(self._window_end - now))}
            raise refuse(429, f"The limit is {self._per_minute} requests a minute", headers)


async def _read_body(request: Request) -> bytearray:
    too_large = refuse(413, f"A body may hold {MAX_BODY_BYTES} bytes")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise too_large
    return body


async def message_of(request: Request) -> Message:
    try:
        message = read_message(await _read_body(request))
    except BadMessage as bad:
        raise Answer(400, bad.response) from None
    if not isinstance(message, Message):
        raise Answer(202)  # Without sessions, no request of ours can be waiting for a response.

    # The SDK goes by the header alone, and would give a modern request a legacy answer.
    header = request.headers.get("mcp-protocol-version")
    match message:
        case JSONRPCRequest(params={"_meta": dict(meta)}) if VERSION_KEY in meta:
            if header in (None, *HANDSHAKE_PROTOCOL_VERSIONS):
                mismatch = RpcError(HEADER_MISMATCH, "MCP-Protocol-Version must match _meta")
                raise Answer(400, mismatch.response(message.id))
    return message


def name_in(message: Message) -> str | None:
    """The tool or prompt that it is about."""
    name = (message.params or {}).get("name")
    return name if isinstance(name, str) else None
