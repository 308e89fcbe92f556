"""Lays out what a call is about to do, for `context.confirm`."""

import re
from collections.abc import Mapping

from .json_values import to_json

ROOM = 4000
"""In characters. The values of one question share this much room."""
LEAST_ROOM = 100

_INVISIBLE = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")
"""With these, a value could hide or rearrange the text around it."""


def with_details(question: str, details: Mapping[str, object] | None = None) -> str:
    """The question, and below it each value that is present, by its name."""
    present = {name: value for name, value in (details or {}).items() if value is not None}
    room = max(LEAST_ROOM, ROOM // max(len(present), 1))
    lines = [f"{name}:{_lay_out(value, room)}" for name, value in present.items()]

    text = "\n".join([question, "", *lines]) if lines else question
    return _INVISIBLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _lay_out(value: object, room: int) -> str:
    """A text of several lines is indented, so that none of them can pass for another value."""
    text = value if isinstance(value, str) and value.strip() else to_json(value)
    lines = re.split(r"\r?\n", _cut_middle(text, room))
    return f" {lines[0]}" if len(lines) == 1 else "".join(f"\n    {line}" for line in lines)


def _cut_middle(text: str, room: int) -> str:
    """The end stays, since that is where a statement has its WHERE."""
    if len(text) <= room:
        return text
    half = room // 2
    return f"{text[:half]} [cut: {len(text) - 2 * half} characters are not shown] {text[-half:]}"
