"""Where JSON and Python see values differently."""

import json
import re
from typing import TypeGuard

MAX_SAFE_INTEGER = 2**53 - 1
"""The largest integer that every client's JSON parser keeps exact."""

SPACES = (
    "\t\n\v\f\r \xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)
"""White space as JSON Schema has it. Python's own idea of it differs in six characters."""

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_encoder = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def to_json(value: object) -> str:
    """Compact JSON, which costs a model the fewest tokens."""
    return _encoder.encode(value)


def as_number(value: float) -> float:
    """JSON has one kind of number: 1.0 is the integer 1, and a huge integer is a float."""
    if abs(value) <= MAX_SAFE_INTEGER:
        return int(value) if value == int(value) else value
    return float(str(value))  # Unlike float(value), this gives infinity where it overflows.


def is_text(value: object) -> TypeGuard[str]:
    """No database or file system takes a NUL or a lone surrogate as text."""
    return isinstance(value, str) and not _NOT_TEXT.search(value)
