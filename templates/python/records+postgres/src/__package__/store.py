"""The records, in PostgreSQL: a table for each entity and a column for each field."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

import psycopg

from .catalog import ENTITIES
from .database import atomic, open_database, quote, sql
from .entity import Entity
from .layout import FILTERED_ID, INDEXED_LENGTH, index_key, migrate, reindex
from .mcp.schema import as_number
from .mcp.types import Changed, Page, Refusal, Stop
from .notices import announce, listen, watch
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

NAMED_DEPENDANTS = 10

Conditions = list[tuple[str, list[object]]]


def _from_column(value: object) -> object:
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return as_number(value) if isinstance(value, float) else value


class PostgresTable:
    def __init__(self, entity: Entity) -> None:
        self.entity = entity
        self._table = quote(entity.name)
        self._names = ["id", *entity.fields, "created_at", "updated_at"]
        self._columns = ", ".join(f"record.{quote(name)}" for name in self._names)

    def get(self, id: int, lock: str = "") -> Fields:
        rows = sql(f"SELECT {self._columns} FROM {self._table} record WHERE id = %s {lock}", id)
        if not rows:
            raise not_found(self.entity.name, id)
        return self._to_record(rows[0])

    def list(self, filters: Fields, limit: int, cursor: str | None = None) -> Page[Fields]:
        source, key = f"{self._table} record", FILTERED_ID if filters else "id"
        conditions: Conditions = []
        for name, value in filters.items():
            column, type = f"record.{quote(name)}", self.entity.fields[name]["type"]
            needs_check = len(str(value)) >= INDEXED_LENGTH
            if type != "array":
                conditions.append((f"{index_key(column, type)} = {index_key('%s', type)}", [value]))
            elif key == FILTERED_ID:
                source = f"_mcp_list_items item JOIN {source} ON record.id = item.{FILTERED_ID}"
                key = "item.id"
                start = index_key("%s", "string")
                item = f"(item.entity, item.field, item.value) = (%s, %s, {start})"
                conditions.append((item, [self.entity.name, name, value]))
            else:
                needs_check = True
            if needs_check:
                exact = f"%s = ANY({column})" if type == "array" else f"%s = {column}"
                conditions.append((exact, [value]))
        return self._page(source, key, conditions, limit, cursor)

    def search(self, query: str, limit: int, cursor: str | None = None) -> Page[Fields]:
        words = [re.sub(r"[\\%_]", r"\\\g<0>", word) for word in words_of(query)]
        conditions: Conditions = [("_search LIKE %s", [f"%{word}%"]) for word in words]
        return self._page(f"{self._table} record", "id", conditions, limit, cursor)

    def ids_starting_with(self, digits: str, limit: int) -> Sequence[int]:
        query = f"SELECT id FROM {self._table} WHERE starts_with(id::text, %s) ORDER BY id LIMIT %s"
        return [id for (id,) in sql(query, digits, limit)]

    @atomic
    def create(self, fields: Fields) -> Fields:
        self._check_references(fields)
        values = {
            name: fields.get(name, field.get("default"))
            for name, field in self.entity.fields.items()
        }
        insert = f"""INSERT INTO {self._table} AS record ({", ".join(map(quote, values))})
            VALUES ({", ".join("%s" for _ in values)}) RETURNING {self._columns}"""
        record = self._to_record(sql(insert, *values.values())[0])
        self._after_write(record["id"], is_list_changed=True)
        return record

    @atomic
    def update(
        self, id: int, change: Callable[[Fields], Fields], clear: Sequence[str] = ()
    ) -> Fields:
        record = self.get(id, lock="FOR NO KEY UPDATE")
        changes = differences(record, change(record), clear)
        if not changes:
            return record
        self._check_references(changes)
        columns = ", ".join(f"{quote(name)} = %s" for name in changes)
        update = f"""UPDATE {self._table} record SET {columns}, updated_at = clock_timestamp()
            WHERE id = %s RETURNING {self._columns}"""
        [row] = sql(update, *changes.values(), id)
        self._after_write(id, is_list_changed=self.entity.label in changes)
        return self._to_record(row)

    @atomic
    def delete(self, id: int) -> None:
        self.get(id, lock="FOR UPDATE")
        if dependants := "; ".join(self._dependants(id)):
            raise would_orphan(self.entity.name, id, dependants)
        sql(f"DELETE FROM {self._table} WHERE id = %s", id)
        self._after_write(id, is_list_changed=True)

    def watch(self, id: int, changed: Changed) -> Stop:
        return watch(f"{self.entity.name} {id}", changed)

    def watch_list(self, changed: Changed) -> Stop:
        return watch(f"{self.entity.name} list", changed)

    def _to_record(self, row: Sequence[object]) -> Fields:
        pairs = zip(self._names, row, strict=True)
        return {name: _from_column(value) for name, value in pairs if value is not None}

    def _page(
        self, source: str, key: str, conditions: Conditions, limit: int, cursor: str | None
    ) -> Page[Fields]:
        """`key` is the id column of whichever index should drive the query."""
        conditions = [*conditions, (f"{key} < %s", [id_before(cursor)])]
        where = " AND ".join(condition for condition, _ in conditions)
        query = f"SELECT {self._columns} FROM {source} WHERE {where} ORDER BY {key} DESC LIMIT %s"
        rows = sql(query, *(value for _, values in conditions for value in values), limit + 1)
        return to_page(self.entity, map(self._to_record, rows), limit)

    def _check_references(self, fields: Fields) -> None:
        """The lock keeps each target from being deleted until the transaction ends."""
        for name, target in self.entity.references.items():
            id, query = fields.get(name), f"SELECT 1 FROM {quote(target)} WHERE id = %s"
            if id is not None and not sql(f"{query} FOR KEY SHARE", id):
                raise Refusal(f"{name}: {not_found(target, id)}")

    def _dependants(self, id: int) -> Iterator[str]:
        for other in ENTITIES:
            for name, target in other.references.items():
                if target != self.entity.name:
                    continue
                query = f"""SELECT id, count(*) OVER () FROM {quote(other.name)}
                    WHERE {quote(name)} = %s AND id != %s
                    ORDER BY {FILTERED_ID} LIMIT {NAMED_DEPENDANTS}"""
                if rows := sql(query, id, id if other is self.entity else 0):
                    named = ", ".join(str(id) for id, _ in rows)
                    yield f"{rows[0][1]} in {other.scheme} by {name} (ids {named})"

    def _after_write(self, id: int, is_list_changed: bool) -> None:
        reindex(self.entity, [id])
        announce(f"{self.entity.name} {id}")
        if is_list_changed:
            announce(f"{self.entity.name} list")


def open_table(entity: Entity) -> Table[Any]:
    return PostgresTable(entity)


try:
    open_database()
    listen()
    atomic(migrate)(ENTITIES)
except psycopg.Error as error:
    raise Refusal(f"Cannot use the database in MCP_DATABASE: {error}") from None
