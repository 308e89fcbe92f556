"""Finds records. Their values are in the stored form."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .database import Fragment, Row, join_fragments
from .entity import Entity, Fields
from .rows import Rows


class Selection(NamedTuple):
    source: str
    """The tables to read. The entity's own is called `record`."""
    conditions: Sequence[Fragment]
    order: str
    """The id column of whichever index should drive the query."""


class Reads(ABC):
    def __init__(self, rows: Rows) -> None:
        self.database = rows.database
        self._from_column = rows.from_column

    @abstractmethod
    def holds_words(self, entity_name: str, words: Sequence[str]) -> list[Fragment]:
        """The conditions for a table called `record`."""

    @abstractmethod
    def lacks_search_index(self, entity: Entity[Any]) -> bool: ...

    @abstractmethod
    def _matching(self, entity: Entity[Any], filters: Fields) -> Selection: ...

    @abstractmethod
    def _containing(self, entity: Entity[Any], words: Sequence[str]) -> Selection: ...

    def select_record(self, entity: Entity[Any], id: int) -> Fields | None:
        table = self.database.quote(entity.name)
        query = f"SELECT {self._columns(entity)} FROM {table} record WHERE id = ?"
        rows = self.database.sql(query, id)
        return self._to_record(entity, rows[0]) if rows else None

    def select_matching(
        self, entity: Entity[Any], filters: Fields, before_id: int, limit: int
    ) -> Iterator[Fields]:
        return self._select_newest(entity, self._matching(entity, filters), before_id, limit)

    def select_containing(
        self, entity: Entity[Any], words: Sequence[str], before_id: int, limit: int
    ) -> Iterator[Fields]:
        return self._select_newest(entity, self._containing(entity, words), before_id, limit)

    def select_after(self, entity: Entity[Any], id: int, limit: int) -> list[Fields]:
        query = f"""SELECT {self._columns(entity)} FROM {self.database.quote(entity.name)} record
            WHERE id > ? ORDER BY id LIMIT ?"""
        return [self._to_record(entity, row) for row in self.database.sql(query, id, limit)]

    def select_ids(self, entity: Entity[Any], digits: str, limit: int) -> list[int]:
        query = f"""SELECT id FROM {self.database.quote(entity.name)}
            WHERE CAST(id AS text) LIKE ? ORDER BY id LIMIT ?"""
        return [id for (id,) in self.database.sql(query, f"{digits}%", limit)]

    def _select_newest(
        self, entity: Entity[Any], selection: Selection, before_id: int, limit: int
    ) -> Iterator[Fields]:
        source, conditions, order = selection
        where = join_fragments([*conditions, Fragment(f"{order} < ?", [before_id])], " AND ")
        query = f"""SELECT {self._columns(entity)} FROM {source}
            WHERE {where.sql} ORDER BY {order} DESC LIMIT ?"""
        rows = self.database.sql(query, *where.values, limit)
        return (self._to_record(entity, row) for row in rows)

    def _columns(self, entity: Entity[Any]) -> str:
        return ", ".join(f"record.{self.database.quote(name)}" for name in entity.column_types)

    def _to_record(self, entity: Entity[Any], row: Row) -> Fields:
        return {
            name: self._from_column(value, type)
            for (name, type), value in zip(entity.column_types.items(), row, strict=True)
            if value is not None
        }
