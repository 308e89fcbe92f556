"""What a request must be, and how often it may come, before the SDK sees it."""

import json
import math
import time
from collections import Counter
from collections.abc import Mapping

from starlette.requests import Request
from starlette.responses import Response

from ..json_values import from_json
from ..protocol import (
    INVALID_REQUEST,
    LEGACY_VERSIONS,
    PARSE_ERROR,
    Id,
    Message,
    RpcError,
    id_of,
    is_modern,
    is_response,
    to_message,
)

MAX_BODY_BYTES = 4 * 1024 * 1024
WINDOW_SECONDS = 60
HEADER_MISMATCH = -32020


class Answer(Exception):
    """Raised to answer a request that goes no further."""

    def __init__(
        self, status: int, body: object = None, headers: Mapping[str, str] | None = None
    ) -> None:
        content = "" if body is None else json.dumps(body)
        self.response = Response(content, status, headers, "application/json")


def refuse(status: int, reason: str, headers: Mapping[str, str] | None = None) -> Answer:
    error = RpcError(INVALID_REQUEST, reason)
    return Answer(status, {"jsonrpc": "2.0", **error.response()}, headers)


def _bad_request(error: RpcError, id: Id | None = None) -> Answer:
    return Answer(400, {"jsonrpc": "2.0", **error.response(id)})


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


async def read_message(request: Request) -> Message:
    """Holds a body to the rules of a line on stdio. The SDK checks its protocol version."""
    try:
        value = from_json((await _read_body(request)).decode("utf-8-sig"))
    except ValueError:
        raise _bad_request(RpcError(PARSE_ERROR, "A message must be JSON in UTF-8")) from None
    if is_response(value):
        raise Answer(202)  # Without sessions, no request of ours can be waiting for it.
    try:
        message = to_message(value)
    except RpcError as error:
        raise _bad_request(error, id_of(value)) from None

    # The SDK goes by the header alone, and would give a modern request a legacy answer.
    header = request.headers.get("mcp-protocol-version")
    if is_modern(message.params) and header in (None, *LEGACY_VERSIONS):
        mismatch = RpcError(HEADER_MISMATCH, "MCP-Protocol-Version must match _meta")
        raise _bad_request(mismatch, message.id)
    return message
