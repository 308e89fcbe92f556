"""Reads a reply's bytes as JSON or text, with credentials hidden and large integers kept exact."""

import json
import math
import re
from typing import NoReturn

from .credentials import hide_secrets, list_secrets

TEXT_TYPE = r"^text/|json|xml|yaml|javascript|urlencoded|charset="
MAX_SAFE_INTEGER = 2**53 - 1


def is_text(body: bytes, content_type: str) -> bool:
    if re.search(TEXT_TYPE, content_type, re.IGNORECASE):
        return True
    if re.search(r"^(image|audio|video)/|pdf|octet", content_type, re.IGNORECASE):
        return False
    return b"\0" not in body and body.decode(errors="replace").encode() == body


def _decode_text(body: bytes, content_type: str) -> str:
    charset = re.search(r'charset="?([\w-]+)', content_type, re.IGNORECASE)
    try:
        text = body.decode(charset[1] if charset else "utf-8", errors="replace")
    except (LookupError, UnicodeError):
        text = body.decode(errors="replace")
    return text.removeprefix("\ufeff")


def _parse_integer(digits: str) -> int | str:
    """Most JSON parsers, a host's included, would round an integer above 2^53. A string is safe."""
    return int(digits) if len(digits) < 20 and abs(int(digits)) <= MAX_SAFE_INTEGER else digits


def _parse_float(digits: str) -> float | None:
    return float(digits) if math.isfinite(float(digits)) else None


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


def _hide_in_value(value: object, secrets: list[str]) -> object:
    if isinstance(value, str):
        # JSON can spell half of a surrogate pair, which UTF-8 cannot.
        text = value if value.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", value)
        return hide_secrets(text, secrets)
    if isinstance(value, list):
        return [_hide_in_value(item, secrets) for item in value]
    if isinstance(value, dict):
        return {
            _hide_in_value(key, secrets): _hide_in_value(item, secrets)
            for key, item in value.items()
        }
    return value


def decode_body(body: bytes, content_type: str) -> object:
    """The parsed JSON or, if it is none, the text."""
    text = _decode_text(body, content_type)
    secrets = list_secrets()
    if content_type and "json" not in content_type.lower():
        return hide_secrets(text, secrets)
    try:
        value = json.loads(
            text,
            parse_int=_parse_integer,
            parse_float=_parse_float,
            parse_constant=_refuse_constant,
        )
        return _hide_in_value(value, secrets)
    except (ValueError, RecursionError):
        return hide_secrets(text, secrets)
