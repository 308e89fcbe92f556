"""Turns rows into exact JSON while they are fetched, until the result is full."""

import math
import re
from base64 import b64encode
from binascii import crc32
from collections.abc import Sequence
from typing import Literal, NamedTuple, NotRequired, TypedDict

from ..mcp import Refusal, Schema, to_json
from .limits import Size
from .secrets import HIDDEN, names_secret

MAX_MESSAGE_BYTES = 1000
MAX_NAMES_BYTES = 300
MARKED_BYTES = 100
MAX_SAFE_INTEGER = 2**53 - 1
"""The largest integer that every client's JSON parser keeps exact."""

# How many rows came before, and a mark of the last of them.
_CURSOR = re.compile("(?:([0-9]{1,9})-([0-9a-f]{8}))?")

Value = str | float | int | bytes | None


class Statement(NamedTuple):
    sql: str
    params: Sequence[Value] = ()
    author: Literal["client", "saved query"] | None = None
    """None for your own code. Other SQL deletes rows only with full access, and a client's reaches
    nothing that is hidden."""
    show_secrets: bool = False
    """Gives the values of columns such as `password_hash`. Keep them out of your tool's result."""


class Window(NamedTuple):
    """Which part of a statement's rows makes the result."""

    size: Size
    show: list[str] | None
    """The columns, in lower case, that are shown whatever their names say. None is all."""
    cursor: str | None = None
    """Present if the result is a page. The first one's is empty."""


class Column(NamedTuple):
    name: str
    is_number_or_time: bool = False
    """Its values come as strings, but are not text."""


class Rows(TypedDict):
    columns: list[str]
    rows: list[list[object]]
    truncated: bool
    note: NotRequired[str]
    """What is missing, and how to get it."""
    nextCursor: NotRequired[str]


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

PAGE_SCHEMA: Schema = {
    **ROWS_SCHEMA,
    "properties": {**ROWS_SCHEMA["properties"], "nextCursor": {"type": "string"}},
}
"""The output schema of a tool that returns `Rows` in pages."""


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


def _mark_of(values: list[Value]) -> str:
    text = to_json([_as_json(value, MARKED_BYTES) for value in values])
    return f"{crc32(text.encode()):08x}"


def _is_secret(column: Column, show: list[str] | None) -> bool:
    is_shown = show is None or column.name.lower() in show
    return not is_shown and not column.is_number_or_time and names_secret(column.name)


class RowCollector:
    def __init__(self, columns: list[Column], window: Window) -> None:
        self._columns = [column.name for column in columns]
        self._size = window.size
        self._is_page = window.cursor is not None
        self._secrets = [at for at, column in enumerate(columns) if _is_secret(column, window.show)]

        position = _CURSOR.fullmatch(window.cursor or "")
        if not position:
            raise Refusal("Unknown cursor. Start again without one.")
        self._start_count = int(position[1] or 0)
        self._start_mark = position[2]

        self._rows: list[list[object]] = []
        self._hidden_columns: dict[str, None] = {}
        self._skipped = 0
        self._last_mark = ""
        self._cut: Literal["count", "size", "value"] | None = None
        self._free_bytes = self._size.bytes - _json_bytes(self._columns)
        if self._free_bytes < self._size.bytes / 2:
            raise Refusal("The column names are too long. Select fewer, or shorten them with AS.")

    @property
    def is_full(self) -> bool:
        """From then on, rows are dropped."""
        return self._cut is not None

    def add(self, fetched: Sequence[Value]) -> None:
        if self.is_full:
            return

        values = self._without_secrets(fetched)
        if self._skipped < self._start_count:
            self._skipped += 1
            self._last_mark = _mark_of(values) if self._skipped == self._start_count else ""
        elif len(self._rows) == self._size.rows:
            self._cut = "count"
        else:
            self._check_start()
            self._keep(values)

    def finish(self) -> Rows:
        self._check_start()
        result = Rows(columns=self._columns, rows=self._rows, truncated=self.is_full)
        if note := f"{self._note_on_cut()} {self._note_on_secrets()}".strip():
            result["note"] = note
        if self.is_full and self._is_page:
            result["nextCursor"] = f"{self._skipped + len(self._rows)}-{self._last_mark}"
        return result

    def _check_start(self) -> None:
        """A page is found by counting, which would skip or repeat rows if earlier ones came or went."""
        if self._start_mark and not self._rows and self._last_mark != self._start_mark:
            raise Refusal(
                "The rows or the arguments have changed since that cursor. Start again without one."
            )

    def _without_secrets(self, fetched: Sequence[Value]) -> list[Value]:
        values = list(fetched)
        for index in self._secrets:
            if isinstance(values[index], str | bytes):
                values[index] = HIDDEN
                self._hidden_columns[self._columns[index]] = None
        return values

    def _keep(self, values: list[Value]) -> None:
        if self._add_if_it_fits(values, self._size.bytes):
            return
        if self._rows:
            self._cut = "size"
            return

        # Values are cut only where the alternative is no row at all.
        bytes_each = self._free_bytes // 2
        while not self._add_if_it_fits(values, bytes_each):
            if bytes_each == 0:
                raise Refusal("A row has too many long values. Select fewer columns.")
            bytes_each //= 2
        self._cut = "value"

    def _add_if_it_fits(self, values: list[Value], bytes_each: int) -> bool:
        row = [_as_json(value, bytes_each) for value in values]
        size = _json_bytes(row)
        if size > self._free_bytes:
            return False
        self._free_bytes -= size
        self._rows.append(row)
        self._last_mark = _mark_of(values) if self._is_page else ""
        return True

    def _note_on_cut(self) -> str:
        if not self._cut:
            return ""
        if self._is_page:
            what = (
                "This row's long values are cut." if self._cut == "value" else "More rows follow."
            )
            return f"{what} For the next rows, call again with nextCursor and the same arguments."
        return {
            "count": f"Cut at {len(self._rows)} rows. Get the rest with ORDER BY, LIMIT and OFFSET.",
            "size": "Cut for size. Select fewer columns, or get the rest with OFFSET.",
            "value": "Cut within the first row. Read a long value in parts with substr().",
        }[self._cut]

    def _note_on_secrets(self) -> str:
        if not self._hidden_columns:
            return ""
        names = _cut_text(", ".join(self._hidden_columns), MAX_NAMES_BYTES)
        return f"Hidden as secrets: {names}. The server's owner can show a column with --show."


def refused_by_database(*lines: str) -> Refusal:
    """The database's own words, cut because they may quote a value of any size."""
    message = "\n".join(_cut_text(line, MAX_MESSAGE_BYTES) for line in lines)
    return Refusal(f"The database refused: {message}")
