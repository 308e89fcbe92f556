"""The lines of a file that hold a text, found one piece at a time."""

from contextlib import suppress

from .mcp.types import Refusal
from .paging import Position, Steps
from .patterns import fold
from .read import CHUNK_BYTES, is_binary, opened
from .root import Entry

OVERLAP_BYTES = 4000
"""The pieces of a very long line overlap by the longest text that can be searched for."""
EXCERPT_LENGTH = 200
EXCERPT_LEAD = 60


def _excerpt(line: str, index: int) -> str:
    line = line.removesuffix("\r\n").removesuffix("\n")
    start = max(0, min(index - EXCERPT_LEAD, len(line) - EXCERPT_LENGTH))
    return line[start : start + EXCERPT_LENGTH]


def matches_in(entry: Entry, text: str, start: Position) -> Steps[dict[str, object]]:
    wanted = fold(text)
    names, line, offset = start
    last_match = 0
    with suppress(Refusal), opened(entry) as file:
        if is_binary(file):
            return
        file.seek(offset)
        while piece := file.readline(CHUNK_BYTES):
            shown = piece.decode(errors="replace")
            if line != last_match and (index := fold(shown).find(wanted)) >= 0:
                match = {"path": entry.path, "line": line, "text": _excerpt(shown, index)}
                yield Position(names, line, offset), match
                last_match = line
            before, offset = offset, offset + len(piece)
            if piece.endswith(b"\n"):
                line += 1
            elif len(piece) == CHUNK_BYTES:
                offset = file.seek(offset - OVERLAP_BYTES)
            if offset // CHUNK_BYTES > before // CHUNK_BYTES:
                yield Position(names, line, offset), None
