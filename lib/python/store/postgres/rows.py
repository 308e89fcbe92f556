"""What is particular to PostgreSQL in writing rows."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, ClassVar

from psycopg.errors import UndefinedTable

from ...data.text import index_terms
from ...mcp.json_values import as_number
from ..database import Fragment, placeholders
from ..entity import Fields
from ..rows import Purpose, Rows, renamed_by_newer_version
from ..values import to_timestamp
from .database import PostgresDatabase

INDEXED_LENGTH = 200
"""An index entry must fit in a third of a page, so it holds only the start of a text."""
FILTERED_ID = "id + 0"
"""Ordered by plain `id`, a query may walk the primary key past all newer records to an old one."""


def index_key(column: str, type: str = "string") -> str:
    """What a filter's index holds, and so what a query must compare."""
    return f"left({column}, {INDEXED_LENGTH})" if type == "string" else column


def words_vector(terms: str) -> str:
    """A vector holds at most a megabyte. The rest of a longer text is still found, as parts."""
    return f"to_tsvector('english', left({terms}, 150000))"


class PostgresRows(Rows):
    LAYOUTS = "_mcp_layouts"
    LIST_ITEMS = LIST_ITEMS_BY_RECORD = "_mcp_list_items"
    CHANGES = "_mcp_changes"
    HISTORY = "_mcp_history"
    LOCKS: ClassVar[Mapping[Purpose, str]] = {
        "refer": "FOR KEY SHARE",
        "update": "FOR NO KEY UPDATE",
        "delete": "FOR UPDATE",
        "prune": "FOR UPDATE SKIP LOCKED",
    }

    database: PostgresDatabase

    def lock_layout(self, entity_name: str) -> None:
        try:
            table = self.database.quote(entity_name)
            self.database.sql(f"LOCK TABLE {table} IN ROW EXCLUSIVE MODE")
        except UndefinedTable:
            raise renamed_by_newer_version(entity_name) from None

    def take_turn(self, entity_name: str) -> None:
        lock = "SELECT 1 FROM _mcp_layouts WHERE name = ? FOR NO KEY UPDATE"
        self.database.sql(lock, entity_name)

    def in_lower_case(self, expression: str) -> str:
        return f'lower({expression} COLLATE "C")'

    def from_column(self, value: Any, type: str) -> Any:
        if isinstance(value, datetime):
            return to_timestamp(value)
        return as_number(value) if isinstance(value, float) else value

    def has_text(self, column: str, text: str) -> Fragment:
        return Fragment(f"{index_key(column)} = {index_key('?')} AND {column} = ?", [text, text])

    def item_key(self, item: str) -> str:
        return item[:INDEXED_LENGTH]

    def announce(self, entity_name: str, id: int, *, is_list_changed: bool) -> None:
        """Each schema has its own channel."""
        topics = [f"{entity_name} {topic}" for topic in ([id, "list"] if is_list_changed else [id])]
        notify = "SELECT pg_notify(current_schema(), topic) FROM unnest(?::text[]) topic"
        self.database.sql(notify, topics)

    def store_search_texts(self, entity_name: str, texts: Mapping[int, str]) -> None:
        update = f"""UPDATE {self.database.quote(entity_name)} record
            SET _search = folded.text, _words = {words_vector("folded.terms")}
            FROM unnest(?::bigint[], ?::text[], ?::text[]) AS folded (id, text, terms)
            WHERE record.id = folded.id AND record.id = ANY(?)"""
        terms = [index_terms(text) for text in texts.values()]
        self.database.sql(update, list(texts), list(texts.values()), terms, list(texts))

    def _insert_row(self, entity_name: str, values: Fields, text: str) -> int:
        quote = self.database.quote
        row = {"_search": text, **values}
        insert = f"""INSERT INTO {quote(entity_name)} (_words, {", ".join(map(quote, row))})
            VALUES ({words_vector("?")}, {placeholders(row)}) RETURNING id"""
        [(id,)] = self.database.sql(insert, index_terms(text), *row.values())
        return int(id)

    def _update_row(self, entity_name: str, id: int, changes: Fields) -> None:
        quote = self.database.quote
        assignments = ", ".join(f"{quote(name)} = ?" for name in changes)
        update = f"""UPDATE {quote(entity_name)} SET {assignments},
            updated_at = greatest(clock_timestamp(), updated_at + interval '1 millisecond')
            WHERE id = ?"""
        self.database.sql(update, *changes.values(), id)
