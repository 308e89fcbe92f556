"""PostgreSQL's rules for quotes and comments, and the statements that a client may send to it."""

import re

from ..engine import Allowed, Dialect
from ..rows import Statement
from ..tokens import Token, to_token

_TOKEN = re.compile(
    r"""
      --[^\r\n]* | /\*                                      # a comment, or its start
    | [Ee]'(?:[^'\\]|\\.|'')*'? | '[^']*'? | (?:"[^"]*"?)+  # something quoted
    | (\$(?!\d)[\w\x80-\U0010ffff]*\$).*?(?:\1|\Z)          # text between dollar quotes
    | [\w$\x80-\U0010ffff]+ | [^ \t\r\n\f]                  # a word or a sign
    """,
    re.ASCII | re.DOTALL | re.VERBOSE,
)
_COMMENT_MARK = re.compile(r"/\*|\*/")

# Functions that a rollback does not undo, that reach files or other databases, or that run text
# as SQL. U&"…" could spell any of them in escapes.
_BARRED = re.compile(
    r"""\b( lo_(export|import) | pg_(file|ls)_\w+ | pg_(read|read_binary|stat)_file
    | dblink(_exec|_connect|_connect_u)? | query_to_xml\w* | ts_stat | ts_rewrite
    | pg_(cancel|terminate)_backend | pg_reload_conf | pg_rotate_logfile\w* | pg_promote
    | pg_stat_(statements_)?reset\w* | pg_(start|stop)_backup | pg_backup_(start|stop)
    | pg_(create|copy|drop)_\w+ | pg_logical_(emit|slot_get)_\w+ | pg_wal_replay_\w+
    | pg_switch_wal | pg_replication_slot_advance | pg_replication_origin_(create|drop|advance)
    )\b | \bU&" """,
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)


def _end_of_comment(sql: str, start: int) -> int:
    """Block comments nest."""
    depth = 0
    for mark in _COMMENT_MARK.finditer(sql, start):
        depth += 1 if mark[0] == "/*" else -1
        if depth == 0:
            return mark.end()
    return len(sql)


def tokens_of(sql: str) -> list[Token]:
    """Without the comments."""
    tokens = []
    position = 0
    while token := _TOKEN.search(sql, position):
        position = token.end()
        if token[0] == "/*":
            position = _end_of_comment(sql, token.start())
        elif not token[0].startswith("--"):
            tokens.append(to_token(token))
    return tokens


def _end_of_statement(tokens: list[Token]) -> int | None:
    return next((index for index, token in enumerate(tokens) if token.word == ";"), None)


def _count_placeholders(tokens: list[Token]) -> int:
    placeholders = [token.word for token in tokens if re.fullmatch(r"\$[0-9]{1,9}", token.word)]
    return max((int(word[1:]) for word in placeholders), default=0)


_CHANGES_OF_SCHEMA = [
    "(CREATE|ALTER|DROP) (OR REPLACE )?(UNIQUE |UNLOGGED |MATERIALIZED )?(TABLE|VIEW|INDEX) ",
    "(CREATE|ALTER|DROP) (OR REPLACE )?(SCHEMA|SEQUENCE|TYPE|DOMAIN|TRIGGER|FUNCTION) ",
]

DIALECT = Dialect(
    tokens_of=tokens_of,
    end_of_statement=_end_of_statement,
    count_placeholders=_count_placeholders,
    placeholders="of $1, $2 and so on",
    allowed={
        "read": Allowed(
            [r"(\( )*(SELECT|WITH|VALUES|TABLE) ", "(EXPLAIN|SHOW) "],
            "Only SELECT, WITH, VALUES, TABLE, EXPLAIN and SHOW are allowed here.",
        ),
        "write": Allowed(
            ["(INSERT|UPDATE|MERGE|WITH) "], "Only INSERT, UPDATE and MERGE are allowed here."
        ),
        "full": Allowed(
            ["(INSERT|UPDATE|DELETE|MERGE|WITH|TRUNCATE|COMMENT) ", *_CHANGES_OF_SCHEMA],
            "Only statements that change rows or the schema are allowed here.",
        ),
    },
    deletion="^TRUNCATE |(^| )DELETE FROM | THEN DELETE ",
    barred=_BARRED,
    trial_of=lambda sql: Statement(f"PREPARE trial AS {sql}"),
)
