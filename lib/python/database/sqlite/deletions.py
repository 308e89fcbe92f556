"""Finds out whether a statement deleted rows, through a trigger or a table's ON CONFLICT REPLACE.

No hook of SQLite's that the driver has reports a replaced row, so the rows are counted.
"""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from ...mcp import Refusal
from ..changes import NO_DELETING
from ..tokens import Token, names_at, places_after, quote_name
from .dialect import tokens_of
from .schema import SchemaObject, read_objects, table_at

_DELETING_WORDS = [("DELETE", "FROM"), ("REPLACE", "INTO"), ("UPDATE", "OR", "REPLACE")]


def _targets_of(source: SchemaObject) -> list[str]:
    """The tables that this table or trigger can delete from."""
    if not re.search("delete|replace", source.sql, re.IGNORECASE):
        return []
    tokens = tokens_of(source.sql)
    if source.type == "table":
        return [source.name] if places_after(tokens, "CONFLICT", "REPLACE") else []
    places = [at for words in _DELETING_WORDS for at in places_after(tokens, *words)]
    return [table_at(tokens, at).name for at in places]


def _commands_an_index(tokens: list[Token], objects: list[SchemaObject]) -> bool:
    """A full-text index takes commands, such as 'delete-all', in the column of its own name."""
    indexes = {each.name for each in objects if each.type == "virtual"}
    targets = [table_at(tokens, at) for at in places_after(tokens, "INTO")]
    return any(name in indexes and name in names_at(tokens, end) for name, end in targets)


@contextmanager
def refusing_deletions(database: sqlite3.Connection, tokens: list[Token]) -> Iterator[None]:
    """The block runs the statement that has these tokens. The commit comes after it."""
    objects = read_objects(database)
    if _commands_an_index(tokens, objects):
        raise Refusal(f"{NO_DELETING} So does a command to a full-text index.")

    # Virtual tables are left out, since triggers keep an index up to date by deleting from it.
    targets = {name for each in objects for name in _targets_of(each)}
    tables = [
        f"main.{quote_name(each.spelling)}"
        for each in objects
        if each.type == "table" and each.name in targets
    ]

    def count_rows() -> int:
        counts = [database.execute(f"SELECT count(*) FROM {table}").fetchone() for table in tables]
        return sum(count for (count,) in counts)

    expected = count_rows()

    def count_inserted_row() -> None:
        nonlocal expected
        expected += 1

    database.create_function("count_inserted_row", 0, count_inserted_row)
    for index, table in enumerate(tables):
        database.execute(
            f"CREATE TEMP TRIGGER count_inserted_rows_{index} AFTER INSERT ON {table} "
            "BEGIN SELECT count_inserted_row(); END"
        )
    yield

    if count_rows() < expected:
        raise Refusal(
            f"{NO_DELETING} A trigger or the table's ON CONFLICT REPLACE would have deleted some."
        )
