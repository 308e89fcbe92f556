"""Writes the argument `body` in its media type."""

import base64
import re
import secrets
from typing import Any, NamedTuple

from ...mcp import Refusal, to_json
from ..endpoint import BodyField, RequestBody
from .styles import empty_pair, form_pairs, percent_encode, text_of

DATA_URL = r"data:(?P<type>[\w.+-]+/[\w.+-]+)?(?P<options>;[^,]*)?;base64,"
INTEGER = "-?(0|[1-9][0-9]{0,999})"
ANY_FILE = "application/octet-stream"


class EncodedBody(NamedTuple):
    content_type: str
    content: bytes


class Part(NamedTuple):
    content: bytes
    type: str | None = None
    file_name: str | None = None


def _decode_file(label: str, value: object) -> Part:
    """Base64, either bare or as a data URL, which can also give the file's type and name."""
    text = text_of(value)
    prefix = re.match(DATA_URL, text, re.ASCII)
    letters = re.sub(r"={1,2}$", "", "".join(text[prefix.end() if prefix else 0 :].split()))
    if re.search(r"[^\w+/-]", letters, re.ASCII) or len(letters) % 4 == 1:
        raise Refusal(f"{label} must be a file's content in base64.")

    content = base64.urlsafe_b64decode(f"{letters}==")
    if not prefix:
        return Part(content)
    name = re.search(r";name=([^;]+)", prefix["options"] or "")
    return Part(content, prefix["type"], name[1] if name else None)


def _paths_within(key: str, paths: list[str]) -> list[str]:
    """The dotted paths that lead on from the member `key`."""
    return [
        path[len(first) + 1 :]
        for path in paths
        for first in (key, "*")
        if f"{path}.".startswith(f"{first}.")
    ]


def _with_integers(value: object, int64: list[str]) -> object:
    """A string of digits at one of the paths becomes a number."""
    if int64 and isinstance(value, list):
        return [_with_integers(item, int64) for item in value]
    if int64 and isinstance(value, dict):
        return {key: _with_integers(item, _paths_within(key, int64)) for key, item in value.items()}
    if isinstance(value, str) and "" in int64 and re.fullmatch(INTEGER, value):
        return int(value)
    return value


def _fields_of(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Refusal("body must be an object, since it is sent as a form.")
    return value


def _encode_form(value: object, body: RequestBody) -> bytes:
    pairs = []
    for name, item in _fields_of(value).items():
        field = body.get("fields", {}).get(name, {})
        is_json = isinstance(item, dict) and "style" not in field and "mediaType" not in field
        pairs += form_pairs(name, text_of(item) if is_json else item, field) or [empty_pair(name)]
    return "&".join(pairs).encode()


def _part_of(name: str, item: object, field: BodyField) -> Part:
    media_type = field.get("mediaType")
    if field.get("file") and item is not None:
        file = _decode_file(f"body.{name}", item)
        return Part(file.content, file.type or media_type or ANY_FILE, file.file_name or name)
    if isinstance(item, dict | list):
        media_type = media_type or "application/json"
    return Part(text_of(item).encode(), media_type)


def _parts_of_field(name: str, value: object, field: BodyField) -> list[Part]:
    """A list gives one part for each item, and an empty list one empty part."""
    items = value if isinstance(value, list) else [value]
    if not items:
        return [Part(b"[]" if "json" in field.get("mediaType", "") else b"")]
    is_plain = not field.get("file") and not any(isinstance(item, dict) for item in items)
    if field.get("explode") is False and is_plain:
        items = [",".join(text_of(item) for item in items)]
    return [_part_of(name, item, field) for item in items]


def _quoted(name: str) -> str:
    escaped = re.sub(r'["\\\r\n]', lambda match: percent_encode(match[0]), name)
    return f'"{escaped}"'


def _encode_multipart(value: object, body: RequestBody) -> EncodedBody:
    boundary = secrets.token_hex(16)
    chunks = []
    for name, item in _fields_of(value).items():
        for part in _parts_of_field(name, item, body.get("fields", {}).get(name, {})):
            file = f"; filename={_quoted(part.file_name)}" if part.file_name else ""
            lines = [f"--{boundary}", f"Content-Disposition: form-data; name={_quoted(name)}{file}"]
            if part.type:
                lines.append(f"Content-Type: {part.type}")
            chunks += ["\r\n".join(lines).encode(), b"\r\n\r\n", part.content, b"\r\n"]
    chunks.append(f"--{boundary}--\r\n".encode())
    return EncodedBody(f"multipart/form-data; boundary={boundary}", b"".join(chunks))


def encode_body(given: object, body: RequestBody) -> EncodedBody:
    """Without a value the body is empty, but has its type, which some APIs insist on."""
    value = _with_integers(given, body.get("int64", []))
    content_type = (isinstance(value, list) and body.get("listMediaType")) or body["mediaType"]
    if content_type == "multipart/form-data" and not body.get("file"):
        return _encode_multipart({} if value is None else value, body)
    if value is None:
        return EncodedBody(content_type, b"")
    if body.get("file"):
        file = _decode_file("body", value)
        if content_type == ANY_FILE:
            content_type = file.type or ANY_FILE
        return EncodedBody(content_type, file.content)
    if content_type == "application/x-www-form-urlencoded":
        return EncodedBody(content_type, _encode_form(value, body))
    is_json = re.search(r"[/+]json\s*(;|$)", content_type, re.IGNORECASE)
    text = to_json(value) if is_json else text_of(value)
    return EncodedBody(content_type, text.encode(errors="backslashreplace"))
