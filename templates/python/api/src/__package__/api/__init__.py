"""Calls the API. A tool of your own needs only `call_api` and an `Endpoint`."""

from typing import Annotated

from ..mcp import Context, Schema
from .credentials import hide_secrets
from .endpoint import Arguments, Endpoint
from .paging import next_arguments
from .request import build_request
from .result import ApiReply, refusal_of, reply_of
from .send import send

__all__ = ["REPLY_FIELDS", "ApiReply", "Arguments", "Endpoint", "ReplyFields", "call_api"]

REPLY_FIELDS: Schema = {
    "type": "array",
    "description": 'Keep only these fields of the reply, or of each item, such as ["id", "user.name"].',
    "items": {"type": "string"},
}
"""The schema of the argument `reply_fields`."""

ReplyFields = Annotated[list[str] | None, REPLY_FIELDS]


def call_api(endpoint: Endpoint, arguments: Arguments, context: Context) -> ApiReply:
    """Sends one request. A status of 400 or more is raised as a refusal, with the API's message."""
    request = build_request(endpoint, arguments)
    response = send(request, endpoint.get("anonymous", False), context)
    if response.status >= 400:
        raise refusal_of(response)

    reply = reply_of(response, arguments.get("reply_fields") or [])
    link_header = hide_secrets(response.headers.get("link", ""))
    if following := next_arguments(endpoint, arguments, link_header):
        reply.data["next"] = following
    return reply
