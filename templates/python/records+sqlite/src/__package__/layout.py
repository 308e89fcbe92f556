"""Keeps each entity's table and indexes in step with the catalog. No stored value is dropped."""

import json
from collections.abc import Sequence

from .database import quote, sql, transaction
from .entity import Entity
from .mcp.schema import to_json
from .mcp.types import Refusal
from .migration import Layout, fits_in, holds_type, holds_value, wanted_layout
from .records import fold

_COLUMN_TYPES = {"string": "TEXT", "array": "TEXT", "number": "REAL"}


def search_table(entity: Entity) -> str:
    return quote(f"{entity.name}:search")


def to_column(value: object) -> object:
    return to_json(value) if isinstance(value, list) else value


def _stored_layout(entity: Entity) -> Layout:
    rows = sql("SELECT layout FROM _entities WHERE name = ?", entity.name)
    empty = Layout(types={}, enums={}, search=[], filters=[])
    return json.loads(rows[0]["layout"]) if rows else empty


def reindex(entity: Entity, id: int) -> None:
    """Rewrites what search and list filters know of a record, or forgets it if it is gone.

    It follows the stored layout, in case a newer version of this server runs beside this one.
    """
    sql(f"DELETE FROM {search_table(entity)} WHERE rowid = ?", id)
    sql("DELETE FROM _list_items WHERE entity = ? AND id = ?", entity.name, id)
    layout = _stored_layout(entity)
    lists = [name for name, type in layout["types"].items() if type == "array"]
    for row in sql(f"SELECT * FROM {quote(entity.name)} WHERE id = ?", id):
        for name, type in wanted_layout(entity, layout)["types"].items():
            if not fits_in(type, layout["types"].get(name)) and row[name] is not None:
                changed = f"A newer version has changed {entity.name}.{name}"
                raise Refusal(f"{changed}. Restart this server.")
        items = {name: json.loads(row[name] or "[]") for name in lists}
        texts = [text for name in layout["search"] for text in items.get(name, [row[name] or ""])]
        if text := fold("\n".join(texts)):
            sql(f"INSERT INTO {search_table(entity)} (rowid, text) VALUES (?, ?)", id, text)
        for name in layout["filters"]:
            for item in set(items.get(name, [])):
                sql("INSERT INTO _list_items VALUES (?, ?, ?, ?)", entity.name, name, item, id)


def _migrate_field(entity: Entity, name: str, old_type: str | None, wanted: Layout) -> None:
    table, column, index = quote(entity.name), quote(name), quote(f"{entity.name}.{name}")
    new_type = wanted["types"][name]
    add_column = f"ALTER TABLE {table} ADD COLUMN {column} {_COLUMN_TYPES.get(new_type, 'INTEGER')}"
    select_used = f"SELECT DISTINCT {column} FROM {table} WHERE {column} NOTNULL"

    if old_type is None:
        sql(add_column)
        if "default" in entity.fields[name]:
            sql(f"UPDATE {table} SET {column} = ?", to_column(entity.fields[name]["default"]))
    elif old_type != new_type:
        if not fits_in(old_type, new_type) and sql(select_used):
            raise holds_type(entity, name, old_type, new_type)
        sql(f"DROP INDEX IF EXISTS {index}")
        sql(f"ALTER TABLE {table} RENAME COLUMN {column} TO _old")
        sql(add_column)
        sql(f"UPDATE {table} SET {column} = _old")
        sql(f"ALTER TABLE {table} DROP COLUMN _old")
    if name in wanted["enums"]:
        for (value,) in sql(select_used):
            if value not in wanted["enums"][name]:
                raise holds_value(entity, name, value)
    if name in wanted["filters"] and new_type != "array":
        sql(f"CREATE INDEX IF NOT EXISTS {index} ON {table} ({column})")


def _migrate_entity(entity: Entity) -> None:
    stored = _stored_layout(entity)
    wanted = wanted_layout(entity, stored)
    table = quote(entity.name)
    sql(f"""CREATE TABLE IF NOT EXISTS {table} (
        id INTEGER PRIMARY KEY AUTOINCREMENT, created_at TEXT NOT NULL, updated_at TEXT NOT NULL)""")
    sql(f"""CREATE VIRTUAL TABLE IF NOT EXISTS {search_table(entity)}
        USING fts5(text, tokenize = 'trigram case_sensitive 1')""")
    for name in entity.fields:
        _migrate_field(entity, name, stored["types"].get(name), wanted)
    save = """INSERT INTO _entities (name, layout) VALUES (?, ?)
        ON CONFLICT (name) DO UPDATE SET layout = excluded.layout"""
    sql(save, entity.name, to_json(wanted))
    if (stored["search"], stored["filters"]) != (wanted["search"], wanted["filters"]):
        for (id,) in sql(f"SELECT id FROM {table}"):
            reindex(entity, id)


def _is_stale(entity: Entity) -> bool:
    stored = _stored_layout(entity)
    return stored != wanted_layout(entity, stored)


def migrate(entities: Sequence[Entity]) -> None:
    if any(map(_is_stale, entities)):
        with transaction():
            for entity in filter(_is_stale, entities):
                _migrate_entity(entity)
