"""Keeps a client's SQL from what is hidden.

SQLite's authorizer does so wherever it is asked, and the forms of statement for which it is not
asked are refused.
"""

import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from ...mcp import Refusal
from ..hidden import Hidden, unknown_to_hide
from ..tokens import Token, names_at, places_after, quote_name, word_at, words_of
from .dialect import tokens_of
from .schema import (
    SchemaObject,
    read_columns,
    read_objects,
    read_shadow_tables,
    table_at,
    texts_reached,
)

_WRITES = (sqlite3.SQLITE_DELETE, sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE)

# These give the names of what is hidden, or samples of its values.
_CATALOG = re.compile(
    r"sqlite_((temp_)?(master|schema)|stat\d|sequence|dbpage|dbdata|stmt)"
    r"|pragma_\w+|dbstat|bytecode|tables_used"
)
# These could rename what is hidden, or copy it.
_RESHAPING = re.compile("(ALTER|DROP|CREATE (UNIQUE|INDEX|TRIGGER|VIRTUAL)) ")

_REACHES_HIDDEN = (
    "The statement reaches a table or column that this server hides. "
    "Use only the columns that are described, and name them in place of *."
)


def _names_in(texts: list[list[Token]]) -> set[str]:
    return {token.name for text in texts for token in text}


class Hiding:
    def __init__(self, database: sqlite3.Connection, hide: Sequence[str]) -> None:
        self._database = database
        self._objects = read_objects(database)
        self._hidden = Hidden()
        for entry in hide:
            self._hide_entry(entry)
        self._hide_indexes()

    def find_hidden(self) -> Hidden:
        """With the views that cannot be read for it."""
        views = [view for view in self._of_type("view") if not self._is_readable(view)]
        self._hidden.tables.update(view.name for view in views)
        return self._hidden

    @contextmanager
    def guard(self, tokens: list[Token]) -> Iterator[None]:
        """The block prepares and runs the statement that has these tokens."""
        self._refuse_unseen(tokens)
        is_denied = False

        def authorize(
            action: int, table: str | None, column: str | None, _: str | None, within: str | None
        ) -> int:
            nonlocal is_denied
            if self._allows(action, table or "", column, within):
                return sqlite3.SQLITE_OK
            is_denied = True
            return sqlite3.SQLITE_DENY

        self._database.set_authorizer(authorize)
        try:
            yield
        except sqlite3.Error:
            if is_denied:
                raise Refusal(_REACHES_HIDDEN) from None
            raise
        finally:
            self._database.set_authorizer(None)

    def _of_type(self, *types: str) -> list[SchemaObject]:
        return [each for each in self._objects if each.type in types]

    def _guarded_among(self, names: set[str]) -> set[str]:
        """The tables of which some or all is hidden."""
        return names & (self._hidden.tables | self._hidden.columns.keys())

    def _has_hidden(self, tables: Iterable[str], columns: Iterable[str]) -> bool:
        return any(self._hidden.has(table, column) for column in columns for table in tables)

    def _hide_entry(self, entry: str) -> None:
        path = entry.lower()
        is_known = False
        for table in self._of_type("table", "virtual", "view"):
            column = path[len(table.name) + 1 :] if path.startswith(f"{table.name}.") else None
            if path == table.name or (column and column in read_columns(self._database, table)):
                self._hidden.add(table.name, column)
                is_known = True
        if not is_known:
            raise unknown_to_hide(entry)

    def _hide_indexes(self) -> None:
        """A full-text index answers for all of its columns at once, without reading its source."""
        sources = self._of_type("view", "virtual")
        for index in self._of_type("virtual"):
            names = _names_in(texts_reached(tokens_of(index.sql), sources))
            names.update(read_columns(self._database, index))
            if self._has_hidden(self._guarded_among(names), names):
                self._hidden.add(index.name)
        for shadow, owner in read_shadow_tables(self._database).items():
            if owner in self._hidden.tables:
                self._hidden.add(shadow)

    def _is_readable(self, view: SchemaObject) -> bool:
        names = _names_in(texts_reached(tokens_of(view.sql), self._of_type("view")))
        if not self._guarded_among(names - {view.name}):
            return True
        sql = f"SELECT 1 FROM {quote_name(view.spelling)}"
        try:
            with self.guard(tokens_of(sql)):
                self._database.execute(f"EXPLAIN {sql}").close()
        except (Refusal, sqlite3.Error):
            return False
        return True

    def _allows(self, action: int, table: str, column: str | None, within: str | None) -> bool:
        """`within` is a view or a trigger. A trigger may write to what is hidden, as to a log."""
        if within is not None and self._hidden.has(within):
            return False
        is_checked = action == sqlite3.SQLITE_READ or (action in _WRITES and within is None)
        return not (is_checked and self._hidden.has(table, column))

    def _refuse_unseen(self, tokens: list[Token]) -> None:
        words = words_of(tokens)
        is_query = words.startswith(("SELECT ", "VALUES "))
        followed = self._of_type("view") if is_query else self._of_type("view", "trigger")
        texts = texts_reached(tokens, followed)
        names = _names_in(texts)

        if words.startswith("PRAGMA ") or any(_CATALOG.fullmatch(name) for name in names):
            raise Refusal(
                "This server hides tables or columns, so SQL cannot read SQLite's catalog. "
                "The other tools list and describe the tables."
            )
        if _RESHAPING.match(words) and self._guarded_among(names):
            raise Refusal("This server cannot change the schema of a table that it hides any of.")
        for text in texts:
            self._refuse_unseen_reads(text)
        if any(self._inserts_into_hidden(tokens, at) for at in places_after(tokens, "INTO")):
            raise Refusal(_REACHES_HIDDEN)

    def _refuse_unseen_reads(self, tokens: list[Token]) -> None:
        tables = self._guarded_among(_names_in([tokens]))
        if not tables:
            return
        words = {token.word for token in tokens}

        joined_on = [name for at in places_after(tokens, "USING") for name in names_at(tokens, at)]
        if words & {"NATURAL", "INDEXED"} or self._has_hidden(tables, joined_on):
            raise Refusal(
                "NATURAL, USING or INDEXED BY could reach what this server hides here. Join with ON."
            )

        # INSERT … SELECT * copies whole rows without a look at their columns.
        copied = {table_at(tokens, at).name for at in places_after(tokens, "*", "FROM")}
        returned = tokens[min(places_after(tokens, "RETURNING"), default=len(tokens)) :]
        if (
            ("INTO" in words and copied & tables)
            or re.search(r"(^|, )\* ", words_of(returned))
            or self._has_hidden(tables, _names_in([returned]))
        ):
            raise Refusal(_REACHES_HIDDEN)

    def _inserts_into_hidden(self, tokens: list[Token], start: int) -> bool:
        """Whether a value is unique there would tell whether a hidden row has it."""
        table, end = table_at(tokens, start)
        if columns := names_at(tokens, end):
            return self._has_hidden([table], columns)
        return bool(self._guarded_among({table})) and word_at(tokens, end) != "DEFAULT"
