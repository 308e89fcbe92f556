"""Turns rows into exact JSON while they are fetched, until the result is full."""

import math
from base64 import b64encode
from collections.abc import Sequence
from typing import NamedTuple, NotRequired, TypedDict

from ..mcp import Refusal, Schema, to_json
from .limits import Size

MAX_MESSAGE_BYTES = 1000
MAX_SAFE_INTEGER = 2**53 - 1
"""The largest integer that every client's JSON parser keeps exact."""

Value = str | float | int | bytes | None


class Statement(NamedTuple):
    sql: str
    params: Sequence[Value] = ()


class Rows(TypedDict):
    columns: list[str]
    rows: list[list[object]]
    truncated: bool
    note: NotRequired[str]
    """How to get the rest."""


ROWS_SCHEMA: Schema = {
    "type": "object",
    "properties": {
        "columns": {"type": "array", "items": {"type": "string"}},
        "rows": {
            "type": "array",
            "description": 'A large integer or an exact decimal is a string; a blob is {"base64"}.',
            "items": {"type": "array", "items": {}},
        },
        "truncated": {"type": "boolean"},
        "note": {"type": "string"},
    },
    "required": ["columns", "rows", "truncated"],
}
"""The output schema of a tool that returns `Rows`."""


def _json_bytes(value: object) -> int:
    """With the comma that follows it."""
    return len(to_json(value).encode()) + 1


def _cut_text(text: str, max_bytes: int) -> str:
    """At most so many bytes of the text, ending on a whole character."""
    return text[:max_bytes].encode()[:max_bytes].decode(errors="ignore")


def _float_as_json(value: float) -> object:
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return int(value) if value.is_integer() and abs(value) <= MAX_SAFE_INTEGER else value


def _as_json(value: Value, max_bytes: int) -> object:
    """A value of more than `max_bytes` is cut, and says how many bytes it has in all."""
    if isinstance(value, str):
        size = len(value.encode())
        return {"text": _cut_text(value, max_bytes), "bytes": size} if size > max_bytes else value
    if isinstance(value, bytes):
        blob = {"base64": b64encode(value[:max_bytes]).decode()}
        return {**blob, "bytes": len(value)} if len(value) > max_bytes else blob
    if isinstance(value, int) and abs(value) > MAX_SAFE_INTEGER:
        return str(value)
    if isinstance(value, float):
        return _float_as_json(value)
    return value


class RowCollector:
    def __init__(self, columns: list[str], size: Size) -> None:
        self.result = Rows(columns=columns, rows=[], truncated=False)
        self._size = size
        self._free_bytes = size.bytes - _json_bytes(columns)
        if self._free_bytes < size.bytes / 2:
            raise Refusal("The column names are too long. Select fewer, or shorten them with AS.")

    @property
    def is_full(self) -> bool:
        """From then on, rows are dropped."""
        return self.result["truncated"]

    def add(self, values: Sequence[Value]) -> None:
        if self.is_full:
            return

        count = len(self.result["rows"])
        if count == self._size.rows:
            self._truncate(f"Cut at {count} rows. Get the rest with ORDER BY, LIMIT and OFFSET.")
            return
        if self._add_if_it_fits(values, self._size.bytes):
            return
        if count > 0:
            self._truncate("Cut for size. Select fewer columns, or get the rest with OFFSET.")
            return

        # Values are cut only where the alternative is no row at all.
        bytes_each = self._free_bytes // 2
        while bytes_each > 0 and not self._add_if_it_fits(values, bytes_each):
            bytes_each //= 2
        self._truncate("Cut within the first row. Read a long value in parts with substr().")

    def _add_if_it_fits(self, values: Sequence[Value], bytes_each: int) -> bool:
        row = [_as_json(value, bytes_each) for value in values]
        size = _json_bytes(row)
        if size > self._free_bytes:
            return False
        self._free_bytes -= size
        self.result["rows"].append(row)
        return True

    def _truncate(self, note: str) -> None:
        self.result["truncated"] = True
        self.result["note"] = note


def refused_by_database(*lines: str) -> Refusal:
    """The database's own words, cut because they may quote a value of any size."""
    message = "\n".join(_cut_text(line, MAX_MESSAGE_BYTES) for line in lines)
    return Refusal(f"The database refused: {message}")
