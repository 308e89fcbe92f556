"""One request and its reply."""

import time
import zlib
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from ..mcp import Context, Refusal
from .request import ApiRequest

if TYPE_CHECKING:
    from http.client import HTTPResponse
    from urllib.request import OpenerDirector

MAX_REPLY_MIB = 32
MAX_REPLY_BYTES = MAX_REPLY_MIB * 1024 * 1024
GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


@dataclass(frozen=True)
class ApiResponse:
    status: int
    headers: dict[str, str]
    """The names are in lower case."""
    body: bytes | None
    """None if it is over the limit."""


@cache
def _opener() -> "OpenerDirector":
    """Reads the proxy variables, but neither follows a redirect nor raises for a status."""
    import urllib.request  # Slow to import, and a server should start quickly.

    opener = urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.ProxyHandler())
    opener.add_handler(urllib.request.HTTPHandler())
    opener.add_handler(urllib.request.HTTPSHandler())
    return opener


def _seconds_left(deadline: float, context: Context) -> float:
    if context.cancelled.is_set():
        raise Refusal("The request was cancelled.")
    seconds = deadline - time.monotonic()
    if seconds <= 0:
        raise TimeoutError
    return seconds


def _read_body(response: "HTTPResponse", deadline: float, context: Context) -> bytes | None:
    body = bytearray()
    while chunk := response.read1():
        _seconds_left(deadline, context)
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            return None
    if response.length:
        raise ConnectionError("the reply broke off")

    encoding = response.headers.get("content-encoding", "").lower()
    if not body or ("gzip" not in encoding and "deflate" not in encoding):
        return bytes(body)
    decompressor = zlib.decompressobj(GZIP_OR_ZLIB)
    unzipped = decompressor.decompress(body, MAX_REPLY_BYTES + 1)
    if len(unzipped) > MAX_REPLY_BYTES:
        return None
    if not decompressor.eof:
        raise ConnectionError("the reply broke off")
    return unzipped


def exchange(request: ApiRequest, deadline: float, context: Context) -> ApiResponse:
    """Raises OSError if the connection fails, and TimeoutError at the deadline."""
    from http.client import HTTPException
    from urllib.request import Request

    try:
        outgoing = Request(request.url, request.body, request.headers, method=request.method)
        with _opener().open(outgoing, timeout=_seconds_left(deadline, context)) as response:
            headers = {
                name.lower(): ", ".join(response.headers.get_all(name)) for name in response.headers
            }
            return ApiResponse(response.status, headers, _read_body(response, deadline, context))
    except OSError as error:
        cause = getattr(error, "reason", None)
        if isinstance(cause, OSError):
            raise cause from None
        raise
    except (HTTPException, ValueError, zlib.error) as error:
        # The message of such an error may quote the URL, with a token in its query.
        raise ConnectionError(f"the exchange was not valid HTTP ({type(error).__name__})") from None
