"""Turns rows into exact JSON while they are fetched, until the result is full."""

import math
from base64 import b64encode
from collections.abc import Sequence
from typing import NotRequired, TypedDict

from .limits import Size
from .mcp.schema import MAX_SAFE_INTEGER, as_number, to_json
from .mcp.types import Refusal

MAX_MESSAGE_BYTES = 1000

Value = str | float | int | bytes | None


class Rows(TypedDict):
    columns: list[str]
    rows: list[list[object]]
    truncated: bool
    note: NotRequired[str]


def _size_of(value: object) -> int:
    return len(to_json(value).encode()) + 1


def _start_of(text: str, size: int) -> str:
    """At most so many bytes of the text, ending on a whole character."""
    return text[:size].encode()[:size].decode(errors="ignore")


def _as_json(value: Value, keep: int) -> object:
    """A value of more than `keep` bytes is cut, and says how many it has in all."""
    match value:
        case str() if (size := len(value.encode())) > keep:
            return {"text": _start_of(value, keep), "bytes": size}
        case bytes():
            blob = {"base64": b64encode(value[:keep]).decode()}
            return {**blob, "bytes": len(value)} if len(value) > keep else blob
        case int() if abs(value) > MAX_SAFE_INTEGER:
            return str(value)
        case float() if not math.isfinite(value):
            return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
        case float():
            return as_number(value)
    return value


class Collector:
    def __init__(self, columns: list[str], size: Size) -> None:
        self.result = Rows(columns=columns, rows=[], truncated=False)
        self._size = size
        self._room = size.bytes - _size_of(columns)
        if self._room < size.bytes / 2:
            raise Refusal("The column names are too long. Select fewer, or shorten them with AS.")

    def add(self, values: Sequence[Value]) -> bool:
        """Takes the next row, and says whether more are wanted."""
        count = len(self.result["rows"])
        if self.result["truncated"]:
            return False
        if count == self._size.rows:
            return self._cut(f"Cut at {count} rows. Get the rest with ORDER BY, LIMIT and OFFSET.")
        if self._keep(values, self._size.bytes):
            return True
        if count > 0:
            return self._cut("Cut for size. Select fewer columns, or get the rest with OFFSET.")
        # Values are cut only where the alternative is no row at all.
        bytes_each = self._room // 2
        while bytes_each > 0 and not self._keep(values, bytes_each):
            bytes_each //= 2
        return self._cut("Cut within the first row. Read a long value in parts with substr().")

    def _keep(self, values: Sequence[Value], bytes_each: int) -> bool:
        row = [_as_json(value, bytes_each) for value in values]
        size = _size_of(row)
        if size > self._room:
            return False
        self._room -= size
        self.result["rows"].append(row)
        return True

    def _cut(self, note: str) -> bool:
        self.result.update({"truncated": True, "note": note})
        return False


def refused_by_database(message: str) -> Refusal:
    """The database's own words, cut because they may quote a value of any size."""
    return Refusal(f"The database refused: {_start_of(message, MAX_MESSAGE_BYTES)}")
