"""Finds records in PostgreSQL, which has a table for each entity and a column for each field."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from .._vendor.mcp.json_values import as_number
from .database import quote, sql
from .entity import Entity, Fields
from .layout import type_of
from .rows import FILTERED_ID, INDEXED_LENGTH, index_key


class Condition(NamedTuple):
    sql: str
    values: Sequence[object]


def select_record(entity: Entity[Any], id: int) -> Fields | None:
    rows = sql(f"SELECT {_columns(entity)} FROM {quote(entity.name)} record WHERE id = %s", id)
    return _to_record(entity, rows[0]) if rows else None


def select_matching(
    entity: Entity[Any], filters: Fields, before_id: int, limit: int
) -> Iterator[Fields]:
    source = f"{quote(entity.name)} record"
    order = FILTERED_ID if filters else "id"
    conditions: list[Condition] = []
    lists = [name for name in filters if entity.fields[name]["type"] == "array"]

    for name, value in filters.items():
        column, type = f"record.{quote(name)}", type_of(entity, name)
        exact = f"%s = ANY({column})" if name in lists else f"%s = {column}"
        if name not in lists:
            indexed = f"{index_key(column, type)} = {index_key('%s', type)}"
            conditions.append(Condition(indexed, [value]))
        elif name == lists[0]:
            # The first list's items drive the query. Further lists are checked in each record.
            source = f"_mcp_list_items item JOIN {source} ON record.id = item.{FILTERED_ID}"
            order = "item.id"
            indexed = f"(item.entity, item.field, item.value) = (%s, %s, {index_key('%s')})"
            conditions.append(Condition(indexed, [entity.name, name, value]))
        if name in lists[1:] or len(str(value)) >= INDEXED_LENGTH:
            conditions.append(Condition(exact, [value]))

    return _select_newest(entity, source, conditions, order, before_id, limit)


def word_conditions(words: Sequence[str]) -> list[Condition]:
    escaped = [re.sub(r"[\\%_]", r"\\\g<0>", word) for word in words]
    return [Condition("_search LIKE %s", [f"%{word}%"]) for word in escaped]


def select_containing(
    entity: Entity[Any], words: Sequence[str], before_id: int, limit: int
) -> Iterator[Fields]:
    conditions = word_conditions(words)
    source = f"{quote(entity.name)} record"
    return _select_newest(entity, source, conditions, "id", before_id, limit)


def select_ids(entity: Entity[Any], digits: str, limit: int) -> list[int]:
    query = f"""SELECT id FROM {quote(entity.name)}
        WHERE starts_with(id::text, %s) ORDER BY id LIMIT %s"""
    return [id for (id,) in sql(query, digits, limit)]


def _select_newest(
    entity: Entity[Any],
    source: str,
    conditions: Sequence[Condition],
    order: str,
    before_id: int,
    limit: int,
) -> Iterator[Fields]:
    """`order` is the id column of whichever index should drive the query."""
    conditions = [*conditions, Condition(f"{order} < %s", [before_id])]
    where = " AND ".join(condition.sql for condition in conditions)
    values = [value for condition in conditions for value in condition.values]
    query = f"SELECT {_columns(entity)} FROM {source} WHERE {where} ORDER BY {order} DESC LIMIT %s"
    return (_to_record(entity, row) for row in sql(query, *values, limit))


def _names(entity: Entity[Any]) -> list[str]:
    return ["id", *entity.fields, "created_at", "updated_at"]


def _columns(entity: Entity[Any]) -> str:
    return ", ".join(f"record.{quote(name)}" for name in _names(entity))


def _to_record(entity: Entity[Any], row: Sequence[object]) -> Fields:
    cells = zip(_names(entity), row, strict=True)
    return {name: _from_column(value) for name, value in cells if value is not None}


def _from_column(value: object) -> object:
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return as_number(value) if isinstance(value, float) else value
