"""Writes rows to SQLite, and keeps the indexes for search and list filters in step with them.

The indexes follow the stored layout, in case a newer version of this server runs beside this one.
"""

import json
import sqlite3
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from ..mcp import Refusal, to_json
from .._vendor.mcp.json_values import as_number
from .database import quote, sql
from .entity import Fields
from .layout import Layout, list_filters, to_layout
from .search import search_text


def stored_layouts() -> dict[str, Layout]:
    rows = sql("SELECT name, layout FROM _entities")
    return {name: to_layout(json.loads(layout)) for name, layout in rows}


def save_layout(entity_name: str, layout: Layout) -> None:
    save = """INSERT INTO _entities (name, layout) VALUES (?, ?)
        ON CONFLICT (name) DO UPDATE SET layout = excluded.layout"""
    sql(save, entity_name, to_json(layout))


def lock_layout(entity_name: str) -> Layout:
    """The layout holds until the transaction ends, since that locks the whole store."""
    rows = sql("SELECT layout FROM _entities WHERE name = ?", entity_name)
    if not rows:
        raise Refusal(f"A newer version has renamed {entity_name}. Restart this server.")
    return to_layout(json.loads(rows[0]["layout"]))


def lock_row(entity_name: str, id: int, to: Literal["refer", "update", "delete"]) -> bool:
    """Says whether the row exists. The transaction's own lock already serves every purpose."""
    return bool(sql(f"SELECT 1 FROM {quote(entity_name)} WHERE id = ?", id))


def insert_row(entity_name: str, values: Fields, layout: Layout) -> int:
    now = _to_timestamp(datetime.now(UTC))
    row = {"created_at": now, "updated_at": now, **values}
    columns = ", ".join(map(quote, row))
    placeholders = ", ".join("?" for _ in row)
    insert = f"INSERT INTO {quote(entity_name)} ({columns}) VALUES ({placeholders}) RETURNING id"
    [(id,)] = _write(insert, *row.values())

    _index_changes(entity_name, id, values, layout)
    return int(id)


def update_row(entity_name: str, id: int, changes: Fields, layout: Layout) -> None:
    table = quote(entity_name)
    # Watchers notice a change by this time, so it must differ even within one millisecond.
    [(previous,)] = sql(f"SELECT updated_at FROM {table} WHERE id = ?", id)
    now = max(datetime.now(UTC), datetime.fromisoformat(previous) + timedelta(milliseconds=1))

    row = {**changes, "updated_at": _to_timestamp(now)}
    assignments = ", ".join(f"{quote(name)} = ?" for name in row)
    _write(f"UPDATE {table} SET {assignments} WHERE id = ?", *row.values(), id)
    _index_changes(entity_name, id, changes, layout)


def delete_row(entity_name: str, id: int) -> None:
    sql(f"DELETE FROM {quote(entity_name)} WHERE id = ?", id)
    sql(f"DELETE FROM {search_table(entity_name)} WHERE rowid = ?", id)
    sql("DELETE FROM _list_items WHERE entity = ? AND id = ?", entity_name, id)


def search_table(entity_name: str) -> str:
    return quote(f"{entity_name}:search")


def to_column(value: object) -> object:
    return to_json(value) if isinstance(value, list) else value


def from_column(value: Any, type: str) -> Any:
    if value is None:
        return None
    if type == "array":
        return json.loads(value)
    if type == "boolean":
        return bool(value)
    return as_number(value) if isinstance(value, float) else value


def index_text(entity_name: str, id: int, layout: Layout) -> None:
    [row] = sql(f"SELECT * FROM {quote(entity_name)} WHERE id = ?", id)
    values = [from_column(row[name], layout["types"][name]) for name in layout["search"]]

    sql(f"DELETE FROM {search_table(entity_name)} WHERE rowid = ?", id)
    if text := search_text(values):
        sql(f"INSERT INTO {search_table(entity_name)} (rowid, text) VALUES (?, ?)", id, text)


def index_items(entity_name: str, id: int, field: str, items: Iterable[str]) -> None:
    delete = """DELETE FROM _list_items INDEXED BY _list_items_by_record
        WHERE entity = ? AND id = ? AND field = ?"""
    sql(delete, entity_name, id, field)
    for item in set(items):
        sql("INSERT INTO _list_items VALUES (?, ?, ?, ?)", entity_name, field, item, id)


def _write(statement: str, *values: object) -> list[sqlite3.Row]:
    try:
        return sql(statement, *map(to_column, values))
    except sqlite3.IntegrityError as error:  # A newer version has made a field unique.
        raise Refusal(f"Cannot use the store: {error}. Nothing was written.") from None


def _index_changes(entity_name: str, id: int, changes: Fields, layout: Layout) -> None:
    if changes.keys() & layout["search"]:
        index_text(entity_name, id, layout)
    for field in changes.keys() & list_filters(layout):
        index_items(entity_name, id, field, changes[field] or [])


def _to_timestamp(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
