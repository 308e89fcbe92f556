"""Sends a request within a time limit, following redirects and waiting out a busy API."""

import re
import socket
import ssl
import time
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import quote, urldefrag, urljoin, urlsplit

from ..env import env
from ..mcp import Context, Refusal
from .credentials import hide_secrets, with_credentials, without_credentials
from .http import ApiResponse, exchange
from .request import ApiRequest

DEFAULT_SECONDS = 30
MAX_RETRIES = 3
MAX_REDIRECTS = 5

NOT_CONNECTED = (ConnectionRefusedError, socket.gaierror, ssl.SSLCertVerificationError)
"""After these, the API has certainly seen nothing."""


class Limit(NamedTuple):
    seconds: float
    deadline: float
    """In the terms of `time.monotonic()`."""


def _read_seconds() -> float:
    with suppress(ValueError):
        seconds = float(env.MCP_API_TIMEOUT or DEFAULT_SECONDS)
        if 0 < seconds <= 3600:
            return seconds
    raise Refusal("MCP_API_TIMEOUT must be a number of seconds, up to 3600.")


def _origin_of(url: str) -> str:
    scheme, host, *_ = urlsplit(url.lower())
    return f"{scheme}://{host.removesuffix(':443' if scheme == 'https' else ':80')}"


def _is_repeatable(request: ApiRequest) -> bool:
    return request.method not in ("POST", "PATCH")


def _failure_of(error: OSError, request: ApiRequest, limit: Limit) -> Refusal:
    origin = _origin_of(request.url)
    if isinstance(error, TimeoutError):
        cause = f"The API at {origin} did not answer within {limit.seconds:g} s."
    else:
        cause = f"The request to {origin} failed: {error}."
    is_in_doubt = request.method not in ("GET", "HEAD") and not isinstance(error, NOT_CONNECTED)
    advice = " It may have been applied, so check before you send it again." if is_in_doubt else ""
    return Refusal(hide_secrets(cause + advice))


def _seconds_to_wait(response: ApiResponse, retries: int) -> float:
    """Retry-After holds seconds or a date. Without it, each wait is twice the one before."""
    from email.utils import parsedate_to_datetime  # Slow to import, and seldom needed.

    value = response.headers.get("retry-after", "")
    if re.fullmatch(r"\d+(\.\d+)?", value):
        return float(value)
    try:
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    except ValueError:
        return 0.5 * 2.0**retries


def _send_with_retries(request: ApiRequest, limit: Limit, context: Context) -> ApiResponse:
    retries = 0
    while True:
        try:
            response = exchange(request, limit.deadline, context)
        except OSError as error:
            raise _failure_of(error, request, limit) from None

        is_busy = response.status in (429, 503)
        if not is_busy or not _is_repeatable(request) or retries == MAX_RETRIES:
            return response
        wait = _seconds_to_wait(response, retries)
        if time.monotonic() + wait >= limit.deadline:
            return response
        context.cancelled.wait(wait)
        retries += 1


def _target_of(request: ApiRequest, response: ApiResponse) -> str:
    # A header is read as Latin-1, so this escapes the very bytes that were sent.
    location = quote(response.headers["location"], safe="!#$%&'()*+,/:;=?@[]", encoding="latin-1")
    with suppress(ValueError):
        target = urldefrag(urljoin(request.url, location)).url
        if re.match(r"https?://[^/?@]+([/?]|$)", target, re.IGNORECASE):
            return target
    raise Refusal(f"The API answered {response.status}, with a redirect that cannot be followed.")


def _redirect_of(request: ApiRequest, response: ApiResponse) -> ApiRequest | None:
    """The request that a redirect asks for, if the response is one."""
    status = response.status
    if status not in (301, 302, 303, 307, 308) or not response.headers.get("location"):
        return None

    url = without_credentials(_target_of(request, response))
    kept = dict(request.headers)
    if _origin_of(url) != _origin_of(request.url):
        kept.pop("cookie", None)
    if status == 303:
        kept.pop("content-type", None)
        return ApiRequest("HEAD" if request.method == "HEAD" else "GET", url, kept)
    # These two do not say whether the request was carried out.
    if not _is_repeatable(request) and status in (301, 302):
        answer = f"The API answered {status}, pointing to {url.partition('?')[0]}."
        raise Refusal(
            hide_secrets(f"{answer} The request was not sent again. Check whether it was applied.")
        )
    return replace(request, url=url, headers=kept)


def send(first: ApiRequest, anonymous: bool, context: Context) -> ApiResponse:
    seconds = _read_seconds()
    limit = Limit(seconds, time.monotonic() + seconds)
    request = first
    is_trusted = True
    for _ in range(MAX_REDIRECTS + 1):
        # Once another origin has chosen the way, not even the API itself gets credentials.
        is_trusted = is_trusted and _origin_of(request.url) == _origin_of(first.url)
        sent = with_credentials(request, anonymous) if is_trusted else request
        response = _send_with_retries(sent, limit, context)
        following = _redirect_of(request, response)
        if following is None:
            return response
        request = following
    raise Refusal(f"The API redirected the request more than {MAX_REDIRECTS} times.")
