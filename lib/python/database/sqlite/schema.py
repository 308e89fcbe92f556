"""What the guards of a statement need to know of the database's schema."""

import sqlite3
from typing import Literal, NamedTuple

from ..tokens import Token, word_at
from .dialect import tokens_of
from .structure import SHADOW_TABLES

_OBJECTS = """
    SELECT iif(sql LIKE 'CREATE VIRTUAL %', 'virtual', type), name, tbl_name, sql
    FROM sqlite_master WHERE type <> 'index'"""


class SchemaObject(NamedTuple):
    """Names are in lower case, as in a token."""

    type: Literal["table", "virtual", "view", "trigger"]
    spelling: str
    """As it was written."""
    name: str
    table: str
    """Itself, unless it is a trigger."""
    sql: str


class TableName(NamedTuple):
    name: str
    end: int
    """The index after it and its alias."""


def read_objects(database: sqlite3.Connection) -> list[SchemaObject]:
    return [
        SchemaObject(kind, name, name.lower(), table.lower(), sql)
        for kind, name, table, sql in database.execute(_OBJECTS)
    ]


def read_shadow_tables(database: sqlite3.Connection) -> dict[str, str]:
    """For each table in which an index keeps its data, the name of that index."""
    return {shadow.lower(): index.lower() for shadow, index in database.execute(SHADOW_TABLES)}


def read_columns(database: sqlite3.Connection, table: SchemaObject) -> list[str]:
    """None for a broken view, or for a virtual table whose module is missing."""
    try:
        rows = database.execute("SELECT name FROM pragma_table_xinfo(?)", [table.spelling])
        return [name.lower() for (name,) in rows]
    except sqlite3.OperationalError:
        return []


def texts_reached(tokens: list[Token], objects: list[SchemaObject]) -> list[list[Token]]:
    """The tokens, then those of each of the objects that they name, directly or through another."""
    texts = [tokens]
    for text in texts:
        names = {token.name for token in text}
        texts += [tokens_of(each.sql) for each in objects if each.table in names]
        objects = [each for each in objects if each.table not in names]
    return texts


def table_at(tokens: list[Token], index: int) -> TableName:
    """The table that is named there, past its schema and parentheses."""
    while word_at(tokens, index) == "(":
        index += 1
    if word_at(tokens, index + 1) == ".":
        index += 2
    end = index + (3 if word_at(tokens, index + 1) == "AS" else 1)
    return TableName(tokens[index].name if index < len(tokens) else "", end)
