"""The records, in SQLite: a table for each entity and a column for each field."""

import asyncio
import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from .catalog import ENTITIES
from .database import open_database, quote, sql, transaction
from .entity import Entity
from .layout import migrate, reindex, search_table, to_column
from .mcp.schema import as_number
from .mcp.types import Changed, Page, Refusal, Stop
from .records import (
    Fields,
    Table,
    differences,
    id_before,
    not_found,
    to_page,
    words_of,
    would_orphan,
)

POLL_SECONDS = 0.2
NAMED_DEPENDANTS = 10

Conditions = list[tuple[str, list[object]]]

_FROM_COLUMN: dict[str, Callable[[Any], object]] = {
    "array": json.loads,
    "boolean": bool,
    "number": as_number,
}


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _poll(read: Callable[[], object], changed: Changed) -> Stop:
    """SQLite cannot tell us of another process's write, so we look."""
    loop = asyncio.get_running_loop()
    seen = read()
    timer: asyncio.TimerHandle

    def look() -> None:
        nonlocal seen, timer
        timer = loop.call_later(POLL_SECONDS, look)
        before, seen = seen, read()
        if seen != before:
            changed()

    timer = loop.call_later(POLL_SECONDS, look)
    return lambda: timer.cancel()


class SqliteTable:
    def __init__(self, entity: Entity) -> None:
        self.entity = entity
        self._table = quote(entity.name)
        self._select_by_id = f"SELECT * FROM {self._table} WHERE id = ?"

    def get(self, id: int) -> Fields:
        rows = sql(self._select_by_id, id)
        if not rows:
            raise not_found(self.entity.name, id)
        return self._to_record(rows[0])

    def list(self, filters: Fields, limit: int, cursor: str | None = None) -> Page[Fields]:
        lists: list[str] = []
        conditions: Conditions = []
        for name, value in filters.items():
            if self.entity.fields[name]["type"] == "array":
                item = f"item{len(lists)}"
                lists.append(f"_list_items {item}")
                key = f"({item}.entity, {item}.field, {item}.value, {item}.id)"
                conditions.append(
                    (f"{key} = (?, ?, ?, record.id)", [self.entity.name, name, value])
                )
            else:
                conditions.append((f"record.{quote(name)} = ?", [value]))
        source = ", ".join([*lists, f"{self._table} record"])
        return self._page(source, "item0.id" if lists else "record.id", conditions, limit, cursor)

    def search(self, query: str, limit: int, cursor: str | None = None) -> Page[Fields]:
        words = words_of(query)
        # The index holds runs of three characters. A shorter word is looked for in the text itself.
        conditions: Conditions = [("instr(found.text, ?)", [w]) for w in words if len(w) < 3]
        if indexed := [quote(word) for word in words if len(word) >= 3]:
            conditions.append(("found.text MATCH ?", [" ".join(indexed)]))
        source = f"""{search_table(self.entity)} found
            CROSS JOIN {self._table} record ON record.id = found.rowid"""
        return self._page(source, "found.rowid", conditions, limit, cursor)

    def ids_starting_with(self, digits: str, limit: int) -> Sequence[int]:
        query = f"SELECT id FROM {self._table} WHERE instr(id, ?) = 1 ORDER BY id LIMIT ?"
        return [id for (id,) in sql(query, digits, limit)]

    def create(self, fields: Fields) -> Fields:
        values = {
            name: to_column(fields.get(name, field.get("default")))
            for name, field in self.entity.fields.items()
        }
        columns = ", ".join(map(quote, values))
        insert = f"""INSERT INTO {self._table} (created_at, updated_at, {columns})
            VALUES (?, ?{", ?" * len(values)}) RETURNING id"""
        with transaction():
            self._check_references(fields)
            now = _now()
            [(id,)] = sql(insert, now, now, *values.values())
            self._after_write(id, is_list_changed=True)
            return self.get(id)

    def update(
        self, id: int, change: Callable[[Fields], Fields], clear: Sequence[str] = ()
    ) -> Fields:
        with transaction():
            record = self.get(id)
            changes = differences(record, change(record), clear)
            if not changes:
                return record
            self._check_references(changes)
            columns = ", ".join(f"{quote(name)} = ?" for name in changes)
            update = f"UPDATE {self._table} SET {columns}, updated_at = ? WHERE id = ?"
            sql(update, *map(to_column, changes.values()), _now(), id)
            self._after_write(id, is_list_changed=self.entity.label in changes)
            return self.get(id)

    def delete(self, id: int) -> None:
        with transaction():
            self.get(id)
            if dependants := "; ".join(self._dependants(id)):
                raise would_orphan(self.entity.name, id, dependants)
            sql(f"DELETE FROM {self._table} WHERE id = ?", id)
            self._after_write(id, is_list_changed=True)

    def watch(self, id: int, changed: Changed) -> Stop:
        return _poll(lambda: sql(self._select_by_id, id), changed)

    def watch_list(self, changed: Changed) -> Stop:
        query = "SELECT list_version FROM _entities WHERE name = ?"
        return _poll(lambda: sql(query, self.entity.name), changed)

    def _to_record(self, row: sqlite3.Row) -> Fields:
        record = {"id": row["id"]}
        for name, field in self.entity.fields.items():
            if (value := row[name]) is not None:
                convert = _FROM_COLUMN.get(field["type"])
                record[name] = convert(value) if convert else value
        return record | {"created_at": row["created_at"], "updated_at": row["updated_at"]}

    def _page(
        self, source: str, key: str, conditions: Conditions, limit: int, cursor: str | None
    ) -> Page[Fields]:
        """`key` is the id column of whichever index should drive the query."""
        conditions = [*conditions, (f"{key} < ?", [id_before(cursor)])]
        where = " AND ".join(condition for condition, _ in conditions)
        query = f"SELECT record.* FROM {source} WHERE {where} ORDER BY {key} DESC LIMIT ?"
        rows = sql(query, *(value for _, values in conditions for value in values), limit + 1)
        return to_page(self.entity, map(self._to_record, rows), limit)

    def _check_references(self, fields: Fields) -> None:
        for name, target in self.entity.references.items():
            id = fields.get(name)
            if id is not None and not sql(f"SELECT 1 FROM {quote(target)} WHERE id = ?", id):
                raise Refusal(f"{name}: {not_found(target, id)}")

    def _dependants(self, id: int) -> Iterator[str]:
        for other in ENTITIES:
            for name, target in other.references.items():
                if target != self.entity.name:
                    continue
                query = f"""SELECT id FROM {quote(other.name)}
                    WHERE {quote(name)} = ? AND id != ? ORDER BY id"""
                if rows := sql(query, id, id if other is self.entity else 0):
                    named = ", ".join(str(row["id"]) for row in rows[:NAMED_DEPENDANTS])
                    yield f"{len(rows)} in {other.scheme} by {name} (ids {named})"

    def _after_write(self, id: int, is_list_changed: bool) -> None:
        reindex(self.entity, id)
        if is_list_changed:
            update = "UPDATE _entities SET list_version = list_version + 1 WHERE name = ?"
            sql(update, self.entity.name)


def open_table(entity: Entity) -> Table[Any]:
    return SqliteTable(entity)


open_database()
migrate(ENTITIES)
