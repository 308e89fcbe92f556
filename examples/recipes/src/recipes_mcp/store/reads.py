"""Finds records in SQLite, which has a table for each entity and a column for each field."""

import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .database import quote, sql
from .entity import Entity, Fields
from .rows import from_column, search_table

SHORTEST_INDEXED_WORD = 3


class Condition(NamedTuple):
    sql: str
    values: Sequence[object]


def select_record(entity: Entity[Any], id: int) -> Fields | None:
    rows = sql(f"SELECT {_columns(entity)} FROM {quote(entity.name)} record WHERE id = ?", id)
    return _to_record(entity, rows[0]) if rows else None


def select_matching(
    entity: Entity[Any], filters: Fields, before_id: int, limit: int
) -> Iterator[Fields]:
    item_tables: list[str] = []
    conditions: list[Condition] = []
    for name, value in filters.items():
        if entity.fields[name]["type"] == "array":
            item = f"item{len(item_tables)}"
            item_tables.append(f"_list_items {item}")
            key = f"({item}.entity, {item}.field, {item}.value, {item}.id)"
            conditions.append(
                Condition(f"{key} = (?, ?, ?, record.id)", [entity.name, name, value])
            )
        else:
            conditions.append(Condition(f"record.{quote(name)} = ?", [value]))

    source = ", ".join([*item_tables, f"{quote(entity.name)} record"])
    order = "item0.id" if item_tables else "record.id"
    return _select_newest(entity, source, conditions, order, before_id, limit)


def word_conditions(words: Sequence[str]) -> list[Condition]:
    """What a search table called `found` must hold."""
    conditions: list[Condition] = []
    phrases = []
    for word in words:
        if len(word) >= SHORTEST_INDEXED_WORD:
            phrases.append(quote(word))
        else:
            conditions.append(Condition("instr(found.text, ?)", [word]))
    if phrases:
        conditions.append(Condition("found.text MATCH ?", [" ".join(phrases)]))
    return conditions


def select_containing(
    entity: Entity[Any], words: Sequence[str], before_id: int, limit: int
) -> Iterator[Fields]:
    conditions = word_conditions(words)
    source = f"""{search_table(entity.name)} found
        CROSS JOIN {quote(entity.name)} record ON record.id = found.rowid"""
    return _select_newest(entity, source, conditions, "found.rowid", before_id, limit)


def select_ids(entity: Entity[Any], digits: str, limit: int) -> list[int]:
    query = f"SELECT id FROM {quote(entity.name)} WHERE instr(id, ?) = 1 ORDER BY id LIMIT ?"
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
    conditions = [*conditions, Condition(f"{order} < ?", [before_id])]
    where = " AND ".join(condition.sql for condition in conditions)
    values = [value for condition in conditions for value in condition.values]
    query = f"SELECT {_columns(entity)} FROM {source} WHERE {where} ORDER BY {order} DESC LIMIT ?"
    return (_to_record(entity, row) for row in sql(query, *values, limit))


def _columns(entity: Entity[Any]) -> str:
    """By name, so that SQLite says which is missing if a newer version has renamed one."""
    names = ["id", *entity.fields, "created_at", "updated_at"]
    return ", ".join(f"record.{quote(name)}" for name in names)


def _to_record(entity: Entity[Any], row: sqlite3.Row) -> Fields:
    record = {"id": row["id"]}
    for name, field in entity.fields.items():
        if row[name] is not None:
            record[name] = from_column(row[name], field["type"])
    return record | {"created_at": row["created_at"], "updated_at": row["updated_at"]}
