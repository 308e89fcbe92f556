"""What folders hold, in the order of the names' code points and in bounded memory."""

import heapq
import os
from collections.abc import Iterator, Sequence

from .mcp.types import Refusal
from .root import Entry, attempt, child_of

BATCH = 10_000
"""A folder with more names is read several times over."""


def _names_in(folder: Entry, first: str) -> Iterator[bytes]:
    least = first.encode(errors="replace")
    while True:
        with attempt(folder.path), os.scandir(bytes(folder.target)) as found:
            names = heapq.nsmallest(BATCH, (each.name for each in found if each.name >= least))
        yield from names
        if len(names) < BATCH:
            return
        least = names[-1] + b"\0"


def entries_in(folder: Entry, first: str = "") -> Iterator[Entry]:
    """From the name `first` on, and only what can be opened: a name that is not UTF-8 cannot."""
    for name in _names_in(folder, first):
        try:
            entry = child_of(folder, name.decode())
        except (Refusal, UnicodeDecodeError):
            continue
        if os.access(entry.target, os.R_OK):
            yield entry


def walk(entry: Entry, start: Sequence[str]) -> Iterator[Entry]:
    """An entry and all below it, from `start` on. Links to folders could loop, so it skips them."""
    first = start[len(entry.names)] if len(start) > len(entry.names) else ""
    if not first:
        yield entry
    if entry.is_folder:
        for child in entries_in(entry, first):
            if child.is_file or child.target == child.location:
                yield from walk(child, start if child.names[-1] == first else ())
