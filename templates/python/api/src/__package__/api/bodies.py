"""Writes the argument `body` in its media type."""

import base64
import re
import secrets
from typing import Any, NamedTuple

from ..mcp import Refusal, to_json
from .endpoint import BodyField, RequestBody
from .styles import form_pairs, percent_encode, text_of

DATA_URL = r"data:(?P<type>[\w.+-]+/[\w.+-]+)?(?P<options>;[^,]*)?;base64,"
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


def _fields_of(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Refusal("body must be an object, since it is sent as a form.")
    return value


def _encode_form(value: object, body: RequestBody) -> bytes:
    pairs = []
    for name, item in _fields_of(value).items():
        field = body.get("fields", {}).get(name, {})
        is_json = isinstance(item, dict) and "style" not in field and "mediaType" not in field
        pairs += form_pairs(name, text_of(item) if is_json else item, field)
    return "&".join(pairs).encode()


def _parts_of_field(name: str, value: object, field: BodyField) -> list[Part]:
    """A list of files or of plain values gives one part for each. Anything deeper is JSON."""
    items = value if isinstance(value, list) else [value]
    media_type = field.get("mediaType")
    if field.get("file"):
        files = [_decode_file(f"body.{name}", item) for item in items if item is not None]
        return [
            Part(file.content, file.type or media_type or ANY_FILE, file.file_name or name)
            for file in files
        ]

    is_nested = any(isinstance(item, dict | list) for item in items)
    if is_nested or "json" in (media_type or ""):
        return [Part(text_of(value).encode(), media_type or "application/json")]
    texts = [text_of(item) for item in items]
    if field.get("explode") is False:
        texts = [",".join(texts)]
    return [Part(text.encode(), media_type) for text in texts]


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


def encode_body(value: object, body: RequestBody) -> EncodedBody:
    content_type = body["mediaType"]
    if body.get("file"):
        file = _decode_file("body", value)
        if content_type == ANY_FILE:
            content_type = file.type or ANY_FILE
        return EncodedBody(content_type, file.content)
    if content_type == "multipart/form-data":
        return _encode_multipart(value, body)
    if content_type == "application/x-www-form-urlencoded":
        return EncodedBody(content_type, _encode_form(value, body))
    is_json = re.search(r"[/+]json\s*(;|$)", content_type, re.IGNORECASE)
    return EncodedBody(content_type, (to_json(value) if is_json else text_of(value)).encode())
