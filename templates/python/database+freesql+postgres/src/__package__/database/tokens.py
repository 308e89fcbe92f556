"""Splits SQL into tokens by PostgreSQL's rules for quotes and comments."""

import re

_TOKEN = re.compile(
    r"""
      --[^\r\n]* | /\*                                      # a comment, or its start
    | [Ee]'(?:[^'\\]|\\.|'')*'? | '[^']*'? | "[^"]*"?       # something quoted
    | (\$(?!\d)[\w\x80-\U0010ffff]*\$).*?(?:\1|\Z)          # text between dollar quotes
    | [\w$\x80-\U0010ffff]+ | [^ \t\r\n\f]                  # a word or a sign
    """,
    re.ASCII | re.DOTALL | re.VERBOSE,
)
_COMMENT_MARK = re.compile(r"/\*|\*/")


def _end_of_comment(sql: str, start: int) -> int:
    """Block comments nest."""
    depth = 0
    for mark in _COMMENT_MARK.finditer(sql, start):
        depth += 1 if mark[0] == "/*" else -1
        if depth == 0:
            return mark.end()
    return len(sql)


def tokens_of(sql: str) -> list[re.Match[str]]:
    """Without the comments."""
    tokens = []
    position = 0
    while token := _TOKEN.search(sql, position):
        position = token.end()
        if token[0] == "/*":
            position = _end_of_comment(sql, token.start())
        elif not token[0].startswith("--"):
            tokens.append(token)
    return tokens


def end_of_statement(words: list[str]) -> int | None:
    """The index at which the first statement ends."""
    return words.index(";") if ";" in words else None


def count_placeholders(words: list[str]) -> int:
    """How many values the statement wants."""
    numbers = [int(word[1:]) for word in words if re.fullmatch(r"\$[0-9]{1,9}", word)]
    return max(numbers, default=0)
