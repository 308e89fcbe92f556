"""Long answers come in pages. A cursor is a place in the tree, so nothing is kept between calls."""

import re
import time
from collections.abc import Generator
from contextlib import closing
from typing import NamedTuple, TypeAlias

from .mcp.schema import to_json
from .mcp.types import Context, Page, Refusal, T
from .root import Entry

PAGE_ITEMS = 200
PAGE_BYTES = 32_000
PAGE_SECONDS = 10
"""A search that takes longer answers with what it has, and a cursor."""


class Position(NamedTuple):
    names: tuple[str, ...]
    line: int = 1
    """0 in a file that is not text."""
    offset: int = 0

    @property
    def cursor(self) -> str:
        return f"{self.line}:{self.offset}:{'/'.join(self.names)}"


Steps: TypeAlias = Generator[tuple[Position, T | None], None, None]
"""The places at which a page may end, and what was found at each, if anything."""


def resume(entry: Entry, cursor: str | None) -> Position:
    """Where to go on in a file or a folder."""
    if not cursor:
        return Position(entry.names)
    if match := re.fullmatch("([0-9]{1,15}):([0-9]{1,15}):(.+)", cursor, re.DOTALL):
        names = tuple(match[3].split("/"))
        if names[: len(entry.names)] == entry.names:
            return Position(names, int(match[1]), int(match[2]))
    raise Refusal("Unknown cursor. Pass nextCursor as it came, with the same other arguments.")


def json_bytes(value: object) -> int:
    return len(to_json(value).encode())


def stop_if_cancelled(context: Context | None) -> None:
    if context and context.cancelled.is_set():
        raise Refusal("The request was cancelled.")


def page_of(steps: Steps[T], context: Context | None = None) -> Page[T]:
    items: list[T] = []
    size = 0
    deadline = None
    with closing(steps):
        for position, item in steps:
            deadline = deadline or time.monotonic() + PAGE_SECONDS
            size += json_bytes(item) if item else 0
            is_full = item and (len(items) == PAGE_ITEMS or size > PAGE_BYTES)
            if is_full or time.monotonic() > deadline:
                return {"items": items, "nextCursor": position.cursor}
            if item:
                items.append(item)
            stop_if_cancelled(context)
    return {"items": items}
