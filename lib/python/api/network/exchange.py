"""One request and its reply, which a deadline or a cancellation ends wherever it stands."""

import gzip
import io
import socket
import ssl
import threading
import time
import zlib
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from urllib.request import AbstractHTTPHandler, OpenerDirector, ProxyHandler, Request

from ...mcp import Context, Refusal
from ..request.build import ApiRequest

MAX_REPLY_MIB = 32
MAX_REPLY_BYTES = MAX_REPLY_MIB * 1024 * 1024
GZIP_START = b"\x1f\x8b"


@dataclass(frozen=True)
class ApiResponse:
    status: int
    headers: dict[str, str]
    """The names are in lower case."""
    body: bytes | None
    """None if it is over the limit."""


class _FinalResponse(HTTPResponse):
    """Passes over every interim reply, such as 103. Python itself knows only of 100."""

    def begin(self) -> None:
        super().begin()
        while 102 <= self.status < 200:
            # `begin` reads nothing once there are headers.
            self.headers = None  # type: ignore[assignment]
            super().begin()


class _Line:
    """The socket of one exchange, which another thread can hang up."""

    def __init__(self) -> None:
        self._socket: socket.socket | None = None
        self._is_hung_up = False

    def hold(self, connected: socket.socket) -> None:
        self._socket = connected
        if self._is_hung_up:
            raise ConnectionAbortedError

    def hang_up(self) -> None:
        self._is_hung_up = True
        if self._socket:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)


_current_line: ContextVar[_Line] = ContextVar("current_line")


class _Connection(HTTPConnection):
    response_class = _FinalResponse

    def connect(self) -> None:
        super().connect()
        _current_line.get().hold(self.sock)


class _SecureConnection(_Connection, HTTPSConnection):
    pass


class _Handler(AbstractHTTPHandler):
    http_request = https_request = AbstractHTTPHandler.do_request_

    def http_open(self, request: Request) -> HTTPResponse:
        return self.do_open(_Connection, request)

    def https_open(self, request: Request) -> HTTPResponse:
        return self.do_open(_SecureConnection, request, context=_tls_context())


@cache
def _tls_context() -> ssl.SSLContext:
    return ssl.create_default_context()


@cache
def _opener() -> OpenerDirector:
    """Reads the proxy variables, but neither follows a redirect nor raises for a status."""
    opener = OpenerDirector()
    opener.add_handler(ProxyHandler())
    opener.add_handler(_Handler())
    return opener


def _decompress(body: bytes) -> bytes:
    """At most one byte over the limit. A gzip stream may have several members."""
    if body.startswith(GZIP_START):
        return gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_REPLY_BYTES + 1)
    decompressor = zlib.decompressobj()
    inflated = decompressor.decompress(body, MAX_REPLY_BYTES + 1)
    if not decompressor.eof and len(inflated) <= MAX_REPLY_BYTES:
        raise EOFError
    return inflated


def _read_body(response: HTTPResponse) -> bytes | None:
    received = bytearray()
    while chunk := response.read1(65_536):
        received += chunk
        if len(received) > MAX_REPLY_BYTES:
            return None
    if response.length:
        raise ConnectionError("the reply broke off")

    body = bytes(received)
    encoding = response.headers.get("content-encoding", "").lower()
    if body and ("gzip" in encoding or "deflate" in encoding):
        body = _decompress(body)
    return body if len(body) <= MAX_REPLY_BYTES else None


def _converse(request: ApiRequest, seconds: float) -> ApiResponse:
    try:
        outgoing = Request(request.url, request.body, request.headers, method=request.method)
        with _opener().open(outgoing, timeout=seconds) as response:
            headers = {
                name.lower(): ", ".join(response.headers.get_all(name)) for name in response.headers
            }
            return ApiResponse(response.status, headers, _read_body(response))
    except OSError as error:
        cause = getattr(error, "reason", None)
        if isinstance(cause, OSError):
            raise cause from None
        raise
    except (HTTPException, ValueError, EOFError, zlib.error) as error:
        # The message of such an error may quote the URL, with a token in its query.
        raise ConnectionError(f"the exchange was not valid HTTP ({type(error).__name__})") from None


def exchange(request: ApiRequest, deadline: float, context: Context) -> ApiResponse:
    """Raises OSError if the connection fails, and TimeoutError at the deadline."""
    seconds = deadline - time.monotonic()
    if seconds <= 0:
        raise TimeoutError
    line = _Line()
    outcome: Future[ApiResponse] = Future()
    has_ended = threading.Event()

    def work() -> None:
        _current_line.set(line)
        try:
            outcome.set_result(_converse(request, seconds))
        except Exception as error:
            outcome.set_exception(error)
        has_ended.set()

    # A socket's own timeout starts anew with each byte, and nothing interrupts a name's look-up.
    with context.on_cancel(has_ended.set):
        threading.Thread(target=work, daemon=True).start()
        has_ended.wait(seconds)
    if outcome.done():
        return outcome.result()
    line.hang_up()
    raise Refusal("The request was cancelled.") if context.cancelled.is_set() else TimeoutError
