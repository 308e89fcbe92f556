"""Name patterns. None can take long: fnmatch never backtracks, and `**` is tried once a name."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from .mcp.types import Refusal

MAX_ALTERNATIVES = 64


def fold(text: str) -> str:
    """Lower case, with as many characters as before and whatever their neighbours are."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


def _comparable(name: str) -> str:
    """A name as the most lenient file system sees it: macOS also overlooks invisible characters."""
    if name.isascii():
        return name.lower()
    visible = "".join(each for each in name if unicodedata.category(each) != "Cf")
    return fold(unicodedata.normalize("NFC", visible))


def name_matches(pattern: str, name: str) -> bool:
    """Brackets are literal, since real names have them."""
    return fnmatchcase(_comparable(name), _comparable(pattern).replace("[", "[[]"))


def _path_matches(pattern: Sequence[str], names: Sequence[str]) -> bool:
    reached = [0]
    for part in pattern:
        if part == "**" and reached:
            reached = list(range(reached[0], len(names) + 1))
        else:
            reached = [i + 1 for i in reached if i < len(names) and name_matches(part, names[i])]
    return len(names) in reached


def _expand_braces(glob: str) -> list[str]:
    globs = [""]
    for index, piece in enumerate(re.split(r"\{([^{},]*,[^{}]*)\}", glob)):
        options = piece.split(",") if index % 2 else [piece]
        globs = [start + option for start in globs for option in options]
        if len(globs) > MAX_ALTERNATIVES:
            raise Refusal(f"glob may have at most {MAX_ALTERNATIVES} alternatives.")
    return globs


def glob_matcher(glob: str) -> Callable[[Sequence[str]], bool]:
    """A test for a path's names. A glob without a slash looks at the last name alone."""
    patterns = [
        [part for part in each.split("/") if part not in ("", ".")] if "/" in each else ["**", each]
        for each in _expand_braces(glob)
    ]
    return lambda names: any(_path_matches(pattern, names) for pattern in patterns)
