"""Tells a reply that says no, and words it."""

import re
from http.client import responses

from ..network.send import MAY_BE_APPLIED
from ..request.styles import text_of
from ..results import ApiError, WholeReply
from .cut import shorten

MAX_ERROR_BYTES = 4_000


def is_failure(reply: WholeReply[object]) -> bool:
    """Some APIs answer 200 to everything. A record of a job that failed has an id, and is data."""
    body = reply.body
    if reply.status >= 400 or not isinstance(body, dict) or "id" in body:
        return reply.status >= 400
    has_cause = any(key in body for key in ("error", "errors", "error_code", "message"))
    return (body.get("ok") is False or body.get("success") is False) and has_cause


def error_of(
    reply: WholeReply[object], prefix: str, is_in_doubt: bool, sign_in_advice: str
) -> ApiError:
    """The API's own message, and what can be done about it."""
    status, body = reply.status, reply.body
    phrase = "with an error" if status < 400 else responses.get(status, "")
    lines = [f"The API answered {status} {phrase}".strip()]
    if body is not None:
        message = f"({len(body)} bytes that are not text)" if isinstance(body, bytes) else body
        lines.append(text_of(shorten(message, MAX_ERROR_BYTES)).strip())
    if status == 401:
        lines.append(
            sign_in_advice
            or f"The server's owner must set valid credentials: {prefix}_TOKEN, or {prefix}_USER and "
            f"{prefix}_PASSWORD, in the server's .env file or in the host's settings."
        )
    if re.fullmatch(r"[\w ,:]{1,40}", reply.headers.get("retry-after", "")):
        lines.append(f"Retry-After: {reply.headers['retry-after']}")
    if is_in_doubt:
        lines.append(MAY_BE_APPLIED)
    return ApiError("\n".join(lines), status, body)
