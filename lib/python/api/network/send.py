"""Sends a request within a time limit, following redirects and waiting out a busy API."""

import re
import socket
import ssl
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from typing import NamedTuple
from urllib.parse import quote, urldefrag, urljoin

from ...mcp import Context, Refusal
from ..reply.hiding import Credential, is_secret_name
from ..request.build import ApiRequest
from ..settings import origin_of
from .credentials import with_credentials, without_credentials
from .exchange import ApiResponse, exchange

MAY_BE_APPLIED = "It may have been applied, so check before you send it again."

MAX_RETRIES = 3
MAX_REDIRECTS = 5

NOT_CONNECTED = (ConnectionRefusedError, socket.gaierror, ssl.SSLCertVerificationError)
"""After these, the API has certainly seen nothing."""


class Outcome(NamedTuple):
    response: ApiResponse
    is_in_doubt: bool = False
    """Even if the response is an error, the write may have been applied."""
    note: str = ""


@dataclass(frozen=True)
class Trip:
    seconds: float
    deadline: float
    """In the terms of `time.monotonic()`."""
    context: Context
    credentials: list[Credential]
    redirects: int = 0


def resolve_url(base: str, link: str, encoding: str = "utf-8") -> str | None:
    """The whole URL that a link stands for, if that is an http or https URL with no user."""
    with suppress(ValueError):
        escaped = quote(link, safe="!#$%&'()*+,/:;=?@[]", encoding=encoding)
        target = urldefrag(urljoin(base, escaped)).url
        if re.match(r"https?://[^/?@]+([/?]|$)", target, re.IGNORECASE):
            return target
    return None


def _failure_of(error: OSError, request: ApiRequest, trip: Trip, was_in_doubt: bool) -> Refusal:
    origin = origin_of(request.url)
    if isinstance(error, TimeoutError):
        cause = f"The API at {origin} did not answer within {trip.seconds:g} s."
    else:
        cause = f"The request to {origin} failed: {error}."
    is_in_doubt = was_in_doubt or (request.is_write and not isinstance(error, NOT_CONNECTED))
    return Refusal(f"{cause} {MAY_BE_APPLIED}" if is_in_doubt else cause)


def _seconds_to_wait(response: ApiResponse, retries: int) -> float:
    """Retry-After holds seconds or a date. Without it, each wait is twice the one before."""
    value = response.headers.get("retry-after", "")
    if re.fullmatch(r"\d+(\.\d+)?", value):
        return float(value)
    try:
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    except ValueError:
        return 0.5 * 2.0**retries


def _is_repeatable(request: ApiRequest) -> bool:
    """Twice is the same as once for a PUT or a DELETE, and for a GET that only reads."""
    is_plain_read = request.method in ("GET", "HEAD") and not request.is_write
    return request.method in ("PUT", "DELETE") or is_plain_read


def _send_with_retries(request: ApiRequest, trip: Trip) -> Outcome:
    signed = with_credentials(request, trip.credentials)
    is_in_doubt = False
    retries = 0
    while True:
        try:
            response = exchange(signed, trip.deadline, trip.context)
        except OSError as error:
            raise _failure_of(error, request, trip, is_in_doubt) from None
        # A gateway answers so even when the API behind it has done the work.
        is_in_doubt |= request.is_write and response.status >= 500 and response.status != 501

        is_busy = response.status in (429, 503)
        if not is_busy or not _is_repeatable(request) or retries == MAX_RETRIES:
            return Outcome(response, is_in_doubt)
        wait = _seconds_to_wait(response, retries)
        if time.monotonic() + wait >= trip.deadline:
            return Outcome(response, is_in_doubt)
        trip.context.cancelled.wait(wait)
        retries += 1


def _redirected(request: ApiRequest, response: ApiResponse, trip: Trip) -> ApiRequest:
    """The request that a redirect asks for."""
    location = response.headers.get("location")
    # A header is read as Latin-1, so this escapes the very bytes that were sent.
    target = location and resolve_url(request.url, location, "latin-1")
    if not target:
        raise Refusal(
            f"The API answered {response.status}, with a redirect that cannot be followed."
        )
    if trip.redirects == MAX_REDIRECTS:
        raise Refusal(f"The API redirected the request more than {MAX_REDIRECTS} times.")

    url = without_credentials(target, trip.credentials)
    stays = origin_of(url) == origin_of(request.url)
    headers = {
        name: value
        for name, value in request.headers.items()
        if stays or (name != "cookie" and not is_secret_name(name))
    }
    if response.status != 303:
        return replace(request, url=url, headers=headers)
    headers.pop("content-type", None)
    return ApiRequest("HEAD" if request.method == "HEAD" else "GET", False, url, headers)


def _follow(request: ApiRequest, response: ApiResponse, trip: Trip) -> Outcome:
    following = _redirected(request, response, trip)
    # Once another origin has chosen the way, not even the API itself gets credentials.
    credentials = trip.credentials if origin_of(following.url) == origin_of(request.url) else []
    onward = replace(trip, credentials=credentials, redirects=trip.redirects + 1)
    return _send_and_follow(following, onward)


def _read_outcome(request: ApiRequest, response: ApiResponse, trip: Trip) -> Outcome:
    """A 303 says that the write is done, so a failure to read its outcome is not the write's."""
    try:
        final = _follow(request, response, trip).response
        if final.status < 400:
            return Outcome(final, is_in_doubt=True)
        problem = f"It answered {final.status}."
    except Refusal as refusal:
        problem = str(refusal)
    place = response.headers.get("location", "no place")
    note = (
        f"The API took the request and pointed to {place}, which could not be read. {problem} "
        "The request may have been applied, so do not send it again unchecked."
    )
    return Outcome(replace(response, body=b""), note=note)


def _send_and_follow(request: ApiRequest, trip: Trip) -> Outcome:
    outcome = _send_with_retries(request, trip)
    response = outcome.response
    if request.is_write and response.status == 303:
        return _read_outcome(request, response, trip)
    # Only 307 and 308 ask for the same request again. These may follow a write that was done.
    if request.is_write and response.status in (300, 301, 302):
        location = response.headers.get("location")
        place = f", pointing to {location}" if location else ""
        raise Refusal(
            f"The API answered {response.status}{place}. "
            f"The request was not sent again. {MAY_BE_APPLIED}"
        )
    is_redirect = response.status in (301, 302, 303, 307, 308)
    return _follow(request, response, trip) if is_redirect else outcome


def send(
    request: ApiRequest, credentials: list[Credential], seconds: float, context: Context
) -> Outcome:
    trip = Trip(seconds, time.monotonic() + seconds, context, credentials)
    return _send_and_follow(request, trip)
