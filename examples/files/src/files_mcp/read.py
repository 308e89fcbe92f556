"""One part of a file at a time: as text if it is UTF-8, and otherwise byte for byte."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO

from .mcp.types import Context, Refusal
from .paging import Position, json_bytes, resume, stop_if_cancelled
from .root import STEADY, Entry, attempt

TEXT_BYTES = 32_000
ESCAPED_BYTES = 36_000
"""The same text with the escapes that JSON adds."""
BLOB_BYTES = 1024 * 1024
IMAGE_BYTES = 3 * 1024 * 1024
CHUNK_BYTES = 64 * 1024
OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)

SIGNATURES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"(?s)RIFF....WEBP",
    "application/pdf": rb"%PDF-",
}
"""By the first bytes, because a model's API rejects an image that is not what it claims."""


@dataclass
class Part:
    size: int
    """Of the whole file."""
    mime_type: str
    content: str | bytes
    start: Position
    end: Position

    @property
    def next_cursor(self) -> str | None:
        return self.end.cursor if self.end.offset < self.size else None


@contextmanager
def opened(entry: Entry) -> Iterator[BinaryIO]:
    with attempt(entry.path):
        with STEADY:
            # Since it was found, a link may have come into its way, or a pipe taken its place.
            if os.path.realpath(entry.target, strict=True) != str(entry.target):
                raise Refusal(f"{entry.path} has been moved.")
            descriptor = os.open(entry.target, OPEN_FLAGS)
        with open(descriptor, "rb") as file:
            yield file


def _read_at(file: BinaryIO, offset: int, length: int) -> bytes:
    file.seek(offset)
    return file.read(length)


def is_binary(file: BinaryIO) -> bool:
    """It has a NUL near its start, which no text has."""
    return 0 in _read_at(file, 0, 8000)


def _offset_of_line(file: BinaryIO, line: int, context: Context) -> int:
    file.seek(0)
    while line > 1 and (piece := file.readline(CHUNK_BYTES)):
        line -= piece.endswith(b"\n")
        stop_if_cancelled(context)
    return file.tell()


def _leading_text(data: bytes, max_lines: int | None, room: int = TEXT_BYTES) -> str | None:
    """The whole lines that fit or, of a line that is too long, the whole characters."""
    end = 0
    for line in islice(io.BytesIO(data), max_lines):
        if end + len(line) > room:
            break
        end += len(line)
    if data and not end:
        end = next((i for i in range(room, room - 3, -1) if data[i] >> 6 != 0b10), room - 3)
    try:
        text = data[:end].decode()
    except UnicodeDecodeError:
        return None
    if "\0" in text:
        return None
    return _leading_text(data, max_lines, room // 2) if json_bytes(text) > ESCAPED_BYTES else text


def read_part(
    entry: Entry,
    context: Context,
    start_line: int = 1,
    max_lines: int | None = None,
    cursor: str | None = None,
) -> Part:
    _, line, offset = resume(entry, cursor)
    names = entry.names
    with opened(entry) as file:
        size = os.fstat(file.fileno()).st_size
        offset = min(offset, size)
        if line > 0 and not is_binary(file):
            if not cursor:
                line, offset = start_line, _offset_of_line(file, start_line, context)
            text = _leading_text(_read_at(file, offset, TEXT_BYTES + 1), max_lines)
            if text is not None:
                end = Position(names, line + text.count("\n"), offset + len(text.encode()))
                return Part(size, "text/plain", text, Position(names, line, offset), end)
        head = _read_at(file, 0, 12)
        known = (kind for kind, signature in SIGNATURES.items() if re.match(signature, head))
        mime_type = next(known, "application/octet-stream")
        is_small_image = mime_type.startswith("image/") and size <= IMAGE_BYTES
        data = _read_at(file, offset, size if is_small_image else BLOB_BYTES)
    end = Position(names, 0, offset + len(data))
    return Part(size, mime_type, data, Position(names, 0, offset), end)
