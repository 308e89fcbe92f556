"""Checks SQL that comes from a client: one statement, of an allowed kind.

This adds to the engine's read-only mode, which by itself lets through ATTACH, VACUUM INTO, COMMIT
and COPY to a file.
"""

import re
from base64 import b64decode, b64encode
from collections.abc import Sequence
from contextlib import suppress

from ..mcp import Refusal, Schema
from .changes import NO_DELETING
from .engine import Access, Dialect
from .rows import MAX_SAFE_INTEGER, Statement, Value
from .secrets import HIDDEN, names_secret
from .tokens import Token, words_of

JsonParam = str | float | dict[str, object] | None

PARAMS_SCHEMA: Schema = {
    "type": "array",
    "description": "Send a large integer or an exact decimal as a string.",
    "maxItems": 1000,
    "items": {
        "anyOf": [
            {"type": "string", "minLength": 0, "maxLength": 1_000_000},
            {"type": "number", "minimum": -MAX_SAFE_INTEGER, "maximum": MAX_SAFE_INTEGER},
            {"type": "boolean"},
            {"type": "null"},
            {"type": "object", "properties": {"base64": {"type": "string"}}},
        ]
    },
}
"""The schema of the values for a statement's placeholders."""


def _to_value(param: JsonParam) -> Value:
    if not isinstance(param, dict):
        return param

    # The runtime drops a blank property, so an empty blob arrives as {}.
    given = {"base64": "", **param}
    with suppress(ValueError):
        blob = b64decode(str(given["base64"]))
        if given == {"base64": b64encode(blob).decode()}:
            return blob
    raise Refusal('An object in params must be a blob, such as {"base64": "AP+A"}.')


def _writes_marker_back(tokens: list[Token], params: Sequence[JsonParam]) -> bool:
    """A client that copies a row would store the marker in place of the secret."""
    has_marker = HIDDEN in params or any(token.name == HIDDEN for token in tokens)
    return has_marker and any(token.word != "'" and names_secret(token.name) for token in tokens)


def check_statement(
    dialect: Dialect, level: Access, sql: str, params: Sequence[JsonParam]
) -> Statement:
    """Refuses all but one statement that a tool of this level may run."""
    sql = sql.removeprefix("\ufeff")
    tokens = dialect.tokens_of(sql)
    words = words_of(tokens)

    end = dialect.end_of_statement(tokens)
    if end is not None and any(token.word != ";" for token in tokens[end:]):
        raise Refusal("Send one statement a call. Nothing was run.")

    if level == "write" and re.search(dialect.deletion, words):
        raise Refusal(f"{NO_DELETING} To overwrite a row, use UPDATE or ON CONFLICT DO UPDATE.")
    allowed = dialect.allowed[level]
    if not any(re.match(pattern, words) for pattern in allowed.patterns):
        raise Refusal(allowed.otherwise)

    if dialect.barred and (barred := dialect.barred.search(sql)):
        raise Refusal(f"{barred[0]} is not allowed. If it is data, send it in params.")
    if level != "read" and _writes_marker_back(tokens, params):
        raise Refusal(f"{HIDDEN} stands for a secret, and is not its value. Leave that column out.")

    wanted = dialect.count_placeholders(tokens)
    if wanted != len(params):
        counts = f"{wanted} wanted, {len(params)} given"
        raise Refusal(f"params must hold one value for each {dialect.placeholders}: {counts}.")
    return Statement(sql, [_to_value(param) for param in params], author="client")
