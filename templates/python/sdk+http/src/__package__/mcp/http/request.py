"""What a request must be, and how often it may come, before the SDK sees it."""

import json
import math
import time
from collections import Counter
from collections.abc import Mapping

from starlette.requests import Request
from starlette.responses import Response

from ..json_values import as_number
from ..protocol import (
    INVALID_PARAMS,
    INVALID_REQUEST,
    LEGACY_VERSIONS,
    PARSE_ERROR,
    Id,
    Message,
    RpcError,
    check_request,
    is_id,
    is_modern,
)

MAX_BODY_BYTES = 4 * 1024 * 1024
WINDOW_SECONDS = 60
HEADER_MISMATCH = -32020


class Answer(Exception):
    """Raised to answer a request that goes no further."""

    def __init__(self, status: int, body: object, headers: Mapping[str, str] | None = None) -> None:
        self.response = Response(json.dumps(body), status, headers, "application/json")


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
    """Holds a body to the rules of a line on stdio."""
    try:
        text = (await _read_body(request)).decode("utf-8-sig")
        # `int` refuses NaN and Infinity, which are not JSON.
        value = json.loads(text, parse_float=lambda n: as_number(float(n)), parse_constant=int)
    except (ValueError, RecursionError):
        raise _bad_request(RpcError(PARSE_ERROR, "The body must be JSON in UTF-8")) from None
    fields = value if isinstance(value, dict) else {}
    id, method, params = fields.get("id"), fields.get("method"), fields.get("params", {})
    if fields.get("jsonrpc") != "2.0" or type(method) is not str or not is_id(fields.get("id", 0)):
        error = RpcError(INVALID_REQUEST, "The body must be one JSON-RPC 2.0 request")
        raise _bad_request(error, id if is_id(id) else None)
    try:
        check_request(method, params)
    except RpcError as error:
        # The version is left to the SDK, which first compares it with the header.
        if error.code == INVALID_PARAMS:
            raise _bad_request(error, id) from None
    # The SDK goes by the header alone, and would give a modern request a legacy answer.
    header = request.headers.get("mcp-protocol-version")
    if is_modern(params) and header in (None, *LEGACY_VERSIONS):
        raise _bad_request(RpcError(HEADER_MISMATCH, "MCP-Protocol-Version must match _meta"), id)
    return Message(id, method, params)
