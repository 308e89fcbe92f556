"""The text that search compares. It is the same in every database, whatever its locale."""

import re
import unicodedata
from collections.abc import Iterable

from ..mcp.json_values import SPACES

_WORD = re.compile(f"[^{SPACES}\0]+")


def fold_case(text: str) -> str:
    """Upper case comes last, as it has no final sigma."""
    return unicodedata.normalize("NFC", text.lower().upper())


def words_of(query: str) -> list[str]:
    return _WORD.findall(fold_case(query))


def search_text(values: Iterable[str | list[str] | None]) -> str:
    """What the index holds for a record with these values in its searched fields."""
    texts = ["\n".join(value) if isinstance(value, list) else value or "" for value in values]
    return fold_case("\n".join(texts))
