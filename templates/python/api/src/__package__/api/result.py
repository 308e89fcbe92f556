"""What a model gets of a reply. The body is never held to the document's schema: real APIs drift."""

import base64
import re
from collections.abc import Sequence
from http import HTTPStatus
from typing import Annotated, Any, NotRequired, TypedDict

from ..mcp import Content, Refusal, Reply
from .credentials import hide_secrets, list_secrets
from .decode import decode_body, is_text
from .http import MAX_REPLY_MIB, ApiResponse
from .styles import text_of
from .trim import cut_to_size, select_fields

MAX_BODY_BYTES = 30_000
MAX_ERROR_BYTES = 4_000
MAX_IMAGE_BYTES = 3 * 1024 * 1024
MAX_FILE_BYTES = 1024 * 1024
SHOWN_FIELDS = 40


class Result(TypedDict):
    status: int
    body: NotRequired[Any]
    truncated: NotRequired[bool]
    note: NotRequired[str]
    next: NotRequired[Annotated[dict[str, Any], "The arguments for the next page"]]


ApiReply = Reply[Result]


def refusal_of(response: ApiResponse) -> Refusal:
    """The API's own message, and what can be done about it."""
    content_type = response.headers.get("content-type", "")
    phrases = {status.value: status.phrase for status in HTTPStatus}
    lines = [f"The API answered {response.status} {phrases.get(response.status, '')}".strip()]
    if response.body and is_text(response.body, content_type):
        message = cut_to_size(decode_body(response.body, content_type), MAX_ERROR_BYTES)
        lines.append(text_of(message).strip())
    if response.status == 401:
        lines.append(
            "The server's owner must set valid credentials: MCP_API_TOKEN, or MCP_API_USER and "
            "MCP_API_PASSWORD, in the server's .env file or in the host's settings."
        )
    if re.fullmatch(r"[\w ,:]{1,40}", response.headers.get("retry-after", "")):
        lines.append(f"Retry-After: {response.headers['retry-after']}")
    return Refusal("\n".join(lines))


def _left_out(status: int, note: str) -> ApiReply:
    return Reply({"status": status, "truncated": True, "note": note}, [])


def _empty_reply(status: int, location: str | None) -> ApiReply:
    """Some APIs say what they have made only in the Location header."""
    if not location:
        return Reply({"status": status}, [])
    return Reply({"status": status, "note": f"Location: {hide_secrets(location)}"}, [])


def _file_reply(status: int, body: bytes, content_type: str) -> ApiReply:
    declared = re.match(r"[\w.+-]+/[\w.+-]+", content_type)
    mime_type = declared[0] if declared else "application/octet-stream"
    is_image = mime_type in ("image/png", "image/jpeg", "image/gif", "image/webp")
    about = f"The reply is {len(body)} bytes of {mime_type}"
    if len(body) > (MAX_IMAGE_BYTES if is_image else MAX_FILE_BYTES):
        return _left_out(status, f"{about}, which is too large to pass on.")
    if any(secret.encode() in body for secret in list_secrets()):
        return _left_out(status, f"{about}, and is withheld since it holds a credential.")

    data = base64.b64encode(body).decode()
    content: Content = {"type": "image", "data": data, "mimeType": mime_type}
    if not is_image:
        file = {"uri": "api://reply", "mimeType": mime_type, "blob": data}
        content = {"type": "resource", "resource": file}
    return Reply({"status": status, "note": f"{about}, attached to this result."}, [content])


def _cut_note(whole: object, kept: object) -> str:
    cut = "short"
    sample = whole
    if isinstance(whole, list) and isinstance(kept, list):
        cut = f"to the first {len(kept)} of {len(whole)} items"
        sample = whole[0]
    fields = ", ".join(list(sample)[:SHOWN_FIELDS]) if isinstance(sample, dict) else ""
    choice = fields and f" Its fields include: {cut_to_size(fields, 1000)}."
    return (
        f"The body was cut {cut}. To get the rest, ask for smaller pages, "
        f"or name only the fields that you need in reply_fields.{choice}"
    )


def reply_of(response: ApiResponse, fields: Sequence[str]) -> ApiReply:
    status = response.status
    content_type = response.headers.get("content-type", "")
    if response.body is None:
        note = f"The reply is over {MAX_REPLY_MIB} MiB and was not read. Ask for less."
        return _left_out(status, note)
    if not response.body:
        return _empty_reply(status, response.headers.get("location"))
    if not is_text(response.body, content_type):
        return _file_reply(status, response.body, content_type)

    decoded = decode_body(response.body, content_type)
    whole = select_fields(decoded, fields) if fields else decoded
    kept = cut_to_size(whole, MAX_BODY_BYTES)
    if kept is whole:
        return Reply({"status": status, "body": whole}, [])
    note = _cut_note(whole, kept)
    return Reply({"status": status, "body": kept, "truncated": True, "note": note}, [])
