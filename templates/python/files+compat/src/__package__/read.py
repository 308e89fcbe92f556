"""Kept for your files that import it. Import from .files instead."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import BinaryIO

from .files import read
from .files.open import CHUNK_BYTES, open_file
from .files.root import Entry
from .mcp import Context

__all__ = ["CHUNK_BYTES", "Part", "is_binary", "opened", "read_part"]


@dataclass
class Part:
    size: int
    mime_type: str
    content: str | bytes
    next_cursor: str | None


@contextmanager
def opened(entry: Entry) -> Iterator[BinaryIO]:
    with open_file(entry) as file:
        file.stream.seek(0)
        yield file.stream


def is_binary(file: BinaryIO) -> bool:
    file.seek(0)
    return 0 in file.read(8000)


def read_part(
    entry: Entry,
    context: Context,
    start_line: int = 1,
    max_lines: int | None = None,
    cursor: str | None = None,
) -> Part:
    part = read.read_part(entry, context, start_line, max_lines, cursor)
    content = part.text if isinstance(part, read.TextPart) else part.data
    return Part(part.size, part.mime_type, content, part.next_cursor)
