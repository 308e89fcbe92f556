"""Writes a value as text, by OpenAPI's table of `style` and `explode`."""

import re
from collections.abc import Callable
from urllib.parse import quote

from ...mcp import to_json
from ..endpoint import Encoding

Escape = Callable[[str], str]

DELIMITERS = {"spaceDelimited": "%20", "pipeDelimited": "%7C", "tabDelimited": "%09"}

HARMLESS_RESERVED = "!$()*,/:;=?@[]"
"""Those that cannot end a value or change its meaning in a query."""


def percent_encode(text: str) -> str:
    return quote(text, safe="", errors="replace")


def _encode_unless_reserved(text: str) -> str:
    """What is escaped already stays as it is."""
    escaped = quote(text, safe=HARMLESS_RESERVED, errors="replace")
    return re.sub("%25(?=[0-9a-fA-F]{2})", "%", escaped)


def text_of(value: object) -> str:
    """A string stands as it is, None is empty, and anything else is JSON."""
    if value is None:
        return ""
    return value if isinstance(value, str) else to_json(value)


def _in_media_type(value: object, encoding: Encoding) -> object:
    """The value as the one string that its media type makes of it, if it has one."""
    if "mediaType" not in encoding:
        return value
    return to_json(value) if "json" in encoding["mediaType"] else text_of(value)


def _parts_of(value: object, explode: bool, encode: Escape) -> list[str]:
    """A list gives its items. An object gives `key=value` if exploded, or else keys and values."""
    if not isinstance(value, dict):
        items = value if isinstance(value, list) else [value]
        return [encode(text_of(item)) for item in items]
    members = [(encode(key), encode(text_of(item))) for key, item in value.items()]
    if explode:
        return ["=".join(member) for member in members]
    return [part for member in members for part in member]


def empty_pair(name: str) -> str:
    """How a form says that a list or an object is to be emptied."""
    return f"{percent_encode(name)}="


def _bracketed_pairs(name: str, value: object, encode: Escape) -> list[str]:
    if not isinstance(value, dict | list):
        return [f"{percent_encode(name)}={encode(text_of(value))}"]
    members = value.items() if isinstance(value, dict) else enumerate(value)
    return [
        pair for key, item in members for pair in _bracketed_pairs(f"{name}[{key}]", item, encode)
    ] or [empty_pair(name)]


def form_pairs(name: str, given: object, encoding: Encoding) -> list[str]:
    """The `name=value` pairs of a query, a form or a cookie."""
    style = encoding.get("style", "form")
    explode = encoding.get("explode", style == "form")
    encode = _encode_unless_reserved if encoding.get("allowReserved") else percent_encode
    value = _in_media_type(given, encoding)
    if style == "deepObject":
        return _bracketed_pairs(name, value, encode)

    parts = _parts_of(value, explode, encode)
    if not parts or (explode and isinstance(value, dict)):
        return parts
    values = parts if explode else [DELIMITERS.get(style, ",").join(parts)]
    return [f"{percent_encode(name)}={text}" for text in values]


def path_text(name: str, value: object, encoding: Encoding) -> str:
    style = encoding.get("style")
    explode = encoding.get("explode", False)
    if style == "matrix":
        return "".join(f";{pair}" for pair in form_pairs(name, value, encoding))

    parts = _parts_of(_in_media_type(value, encoding), explode, percent_encode)
    if style == "label":
        return "." + ("." if explode else ",").join(parts)
    return ",".join(parts)


def header_text(value: object, encoding: Encoding) -> str:
    parts = _parts_of(_in_media_type(value, encoding), encoding.get("explode", False), str)
    return ",".join(parts)
