"""Splits SQL into tokens by SQLite's rules for quotes and comments."""

import re

from ..mcp import Refusal

_TOKEN = re.compile(
    r"""
      --[^\n]* | /\*.*?(?:\*/|\Z)                       # a comment
    | '[^']*'? | "[^"]*"? | `[^`]*`? | \[[^\]]*\]?      # something quoted
    | \?\d{0,9}                                         # a placeholder
    | [\w$\x80-\U0010ffff]+ | [^ \t\r\n\f]              # a word or a sign
    """,
    re.ASCII | re.DOTALL | re.VERBOSE,
)


def tokens_of(sql: str) -> list[re.Match[str]]:
    """Without the comments."""
    return [token for token in _TOKEN.finditer(sql) if not token[0].startswith(("--", "/*"))]


def end_of_statement(words: list[str]) -> int | None:
    """The index at which the first statement ends. Semicolons in a trigger's body do not count."""
    if words[:2] != ["CREATE", "TRIGGER"]:
        return words.index(";") if ";" in words else None

    for index in range(2, len(words)):
        if words[index - 2 : index] == [";", "END"]:
            return index
    return None


def count_placeholders(words: list[str]) -> int:
    """How many values the statement wants."""
    count = 0
    for word in words:
        if word[0] in ":@$#":
            raise Refusal("Write each placeholder as ?, with no name.")
        if word == "?":
            count += 1
        elif word[0] == "?":
            count = max(count, int(word[1:]))
    return count
