"""SQLite's rules for quotes and comments, and the statements that a client may send to it."""

import re

from ...mcp import Refusal
from ..engine import Allowed, Dialect
from ..rows import Statement
from ..tokens import Token, places_after, to_token, words_of

# SQLite takes a byte order mark between two tokens for a space.
_TOKEN = r"""(?asx)
      --[^\n]* | /\*.*?(?:\*/|\Z)                                   # a comment
    | (?:'[^']*'?)+ | (?:"[^"]*"?)+ | (?:`[^`]*`?)+ | \[[^\]]*\]?   # something quoted
    | \?\d{0,9}                                                     # a placeholder
    | (?!\ufeff) (?: (?:\w|[^\0-\x7f]|\$)+ | [^ \t\r\n\f] )         # a word or a sign
"""


def tokens_of(sql: str) -> list[Token]:
    """Without the comments."""
    matches = re.finditer(_TOKEN, sql)
    return [to_token(match) for match in matches if not match[0].startswith(("--", "/*"))]


def end_of_statement(tokens: list[Token]) -> int | None:
    """Semicolons in a trigger's body do not count."""
    if words_of(tokens[:2]) == "CREATE TRIGGER ":
        return next((end for end in places_after(tokens, ";", "END") if end < len(tokens)), None)
    return next((index for index, token in enumerate(tokens) if token.word == ";"), None)


def _count_placeholders(tokens: list[Token]) -> int:
    count = 0
    for token in tokens:
        if token.word[0] in ":@$#":
            raise Refusal("Write each placeholder as ?, with no name.")
        if token.word == "?":
            count += 1
        elif token.word[0] == "?":
            count = max(count, int(token.word[1:]))
    return count


DIALECT = Dialect(
    tokens_of=tokens_of,
    end_of_statement=end_of_statement,
    count_placeholders=_count_placeholders,
    placeholders="?",
    allowed={
        "read": Allowed(
            [
                "(SELECT|WITH|VALUES) ",
                "EXPLAIN (QUERY PLAN )?(SELECT|WITH|VALUES|INSERT|REPLACE|UPDATE|DELETE) ",
                r"PRAGMA (MAIN \. )?((TABLE|INDEX)_(X?INFO|LIST)|FOREIGN_KEY_LIST) ",
            ],
            "Only SELECT, WITH, VALUES, EXPLAIN and PRAGMAs on structure are allowed here.",
        ),
        "write": Allowed(["(INSERT|UPDATE|WITH) "], "Only INSERT and UPDATE are allowed here."),
        "full": Allowed(
            [
                "(INSERT|UPDATE|DELETE|REPLACE|WITH) ",
                "(CREATE|ALTER|DROP) (UNIQUE |VIRTUAL )?(TABLE|VIEW|INDEX|TRIGGER) ",
            ],
            "Only statements that change rows or the schema are allowed here.",
        ),
    },
    deletion="(^| )(DELETE FROM|REPLACE INTO|UPDATE OR REPLACE) ",
    trial_of=lambda sql: Statement(f"EXPLAIN {sql}", [None] * _count_placeholders(tokens_of(sql))),
)
