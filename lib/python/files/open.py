"""Opens a file, and tells from its first bytes what it holds."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from ..mcp import Refusal
from .encoding import UTF_8, encoding_of
from .root import TREE_LOCK, Entry, refuse_disk_errors

CHUNK_BYTES = 64 * 1024
"""How much of a long file is in memory at a time."""
HEAD_BYTES = 8000
OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)

SIGNATURES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"(?s)RIFF....WEBP",
    "application/pdf": rb"%PDF-",
}
"""By the first bytes, because a model's API rejects an image that is not what it claims."""


class OpenFile:
    def __init__(self, stream: BinaryIO) -> None:
        self.stream = stream
        self.size = os.fstat(stream.fileno()).st_size

        head = self.read(0, HEAD_BYTES)
        known_types = [kind for kind, start in SIGNATURES.items() if re.match(start, head)]
        self.mime_type = known_types[0] if known_types else "application/octet-stream"
        """What it is, taken as binary data."""
        self.encoding = encoding_of(head)
        """What it is in, taken as text."""

        # No text has a NUL, but one may well start with "GIF89a".
        has_nul = "\0" in self.encoding.decode(head)
        self.is_binary = has_nul or (bool(known_types) and not UTF_8.is_valid(head))

    def read(self, offset: int, length: int) -> bytes:
        self.stream.seek(min(offset, self.size))
        return self.stream.read(length)


@contextmanager
def open_file(entry: Entry) -> Iterator[OpenFile]:
    with refuse_disk_errors(entry.path):
        with TREE_LOCK:
            # Since it was found, a link may have come into its way, or a pipe taken its place.
            if os.path.realpath(entry.target, strict=True) != str(entry.target):
                raise Refusal(f"{entry.path} has been moved.")
            descriptor = os.open(entry.target, OPEN_FLAGS)

        with open(descriptor, "rb") as stream:
            yield OpenFile(stream)
