"""Reads a reply's bytes as JSON, text or a file, with credentials hidden and every digit kept."""

import codecs
import json
import re
from contextlib import suppress
from typing import NoReturn

from ...mcp.json_values import MAX_SAFE_INTEGER
from .hiding import Hide

TEXT_TYPE = r"^text/|[/+](x-)?((nd)?jsonl?|xml|yaml|javascript|www-form-urlencoded)$"
FILE_TYPE = (
    r"^(image|audio|video|font)/|pdf|octet|zip|tar$|protobuf|msgpack|cbor|wasm"
    r"|officedocument|opendocument|msword|vnd\.ms-"
)
CHARSET = r"""(?i)charset\s*=\s*["']?([\w-]+)"""
DECLARED_INSIDE = r"""(?is)\s*<(?:\?xml[^>]*encoding|.*?<meta[^>]*charset)\s*=\s*["']?([\w-]+)"""
BYTE_ORDER_MARKS = {b"\xef\xbb\xbf": "utf-8", b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}

AS_ON_THE_WEB = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "utf-16": "utf-16-le",
}
"""What senders mean by these names, and browsers take them for."""


def media_type_of(content_type: str) -> str:
    declared = re.match(r"\s*([\w.+-]+/[\w.+-]+)", content_type)
    return declared[1].lower() if declared else ""


def _charset_of(body: bytes, content_type: str) -> str:
    for mark, charset in BYTE_ORDER_MARKS.items():
        if body.startswith(mark):
            return charset
    start = body[:1024].decode("latin-1")
    declared = re.search(CHARSET, content_type) or re.match(DECLARED_INSIDE, start)
    name = codecs.lookup(declared[1]).name if declared else "utf-8"
    return AS_ON_THE_WEB.get(name, name)


def _decode_text(body: bytes, content_type: str) -> str:
    try:
        text = body.decode(_charset_of(body, content_type), errors="replace")
    except (LookupError, UnicodeError):
        text = body.decode(errors="replace")
    return text.removeprefix("\ufeff")


def _is_readable(text: str) -> bool:
    """A stray byte, as in a diff of an old file, does not make a text unreadable."""
    return "\0" not in text and text.count("\ufffd") <= len(text) / 100


def _significant_digits(number: str) -> str:
    return re.sub(r"[eE].*|\D", "", number).strip("0")


def _parse_integer(digits: str) -> int | str:
    """A number that a host's JSON parser would round becomes a string."""
    return int(digits) if len(digits) < 20 and abs(int(digits)) <= MAX_SAFE_INTEGER else digits


def _parse_float(digits: str) -> float | str:
    number = float(digits)
    is_kept = _significant_digits(digits) == _significant_digits(repr(number))
    return number if is_kept else digits


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


def _hide_in_value(value: object, hide: Hide) -> object:
    if isinstance(value, str):
        # JSON can spell half of a surrogate pair, which UTF-8 cannot.
        return hide(value if value.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", value))
    if isinstance(value, list):
        return [_hide_in_value(item, hide) for item in value]
    if isinstance(value, dict):
        return {
            _hide_in_value(key, hide): _hide_in_value(item, hide) for key, item in value.items()
        }
    return value


def decode_body(body: bytes, content_type: str, hide: Hide) -> object:
    """Parsed JSON, a text, or the bytes themselves if they are neither."""
    media_type = media_type_of(content_type)
    if re.search(FILE_TYPE, media_type) and not re.search(TEXT_TYPE, media_type):
        return body

    text = _decode_text(body, content_type)
    if not media_type or "json" in media_type:
        with suppress(ValueError, RecursionError):
            value = json.loads(
                text,
                parse_int=_parse_integer,
                parse_float=_parse_float,
                parse_constant=_refuse_constant,
            )
            # Only this escape can spell what a look at the whole text would miss.
            is_clean = "\\u" not in text and hide(text) == text
            return value if is_clean else _hide_in_value(value, hide)
    return hide(text) if _is_readable(text) else body
