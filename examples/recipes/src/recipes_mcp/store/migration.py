"""Brings each entity's table and indexes in step with the spec. No stored value is dropped."""

import json
from collections.abc import Sequence
from typing import Any

from .conversions import decimal_conversion
from .database import atomic, quote, sql
from .entity import Entity
from .layout import (
    Layout,
    fits_in,
    holds_other_type,
    holds_removed_value,
    is_list,
    list_filters,
    narrowed_enums,
    to_layout,
    unique_indexes,
    wanted_layout,
)
from .renames import follow_renames, is_rename_due
from .rows import index_items, index_text, save_layout, search_table, stored_layouts, to_column
from .text_rules import check_new_text_rules
from .unique import index_unique

_COLUMN_TYPES = {"string": "TEXT", "number": "REAL"}


def migrate(entities: Sequence[Entity[Any]]) -> None:
    # Looking first lets a server start while another process holds the write lock.
    layouts = stored_layouts()
    has_renames = any(is_rename_due(entity, layouts) for entity in entities)
    if has_renames or any(_is_outdated(entity, layouts.get(entity.name)) for entity in entities):
        _migrate_outdated(entities)


def _is_outdated(entity: Entity[Any], stored: Layout | None) -> bool:
    return stored is None or stored != wanted_layout(entity, stored)


@atomic
def _migrate_outdated(entities: Sequence[Entity[Any]]) -> None:
    follow_renames(entities)
    layouts = stored_layouts()
    for entity in entities:
        if entity.name not in layouts:
            _create_table(entity)
        elif _is_outdated(entity, layouts[entity.name]):
            _change_table(entity, layouts[entity.name])


def _create_table(entity: Entity[Any]) -> None:
    """All columns at once: SQLite reads the whole schema again after each one that is added."""
    layout = wanted_layout(entity, to_layout({}))
    columns = ", ".join(_define_column(name, type) for name, type in layout["types"].items())
    sql(f"""CREATE TABLE {quote(entity.name)} (
        id INTEGER PRIMARY KEY AUTOINCREMENT, created_at TEXT NOT NULL, updated_at TEXT NOT NULL,
        {columns})""")
    sql(f"""CREATE VIRTUAL TABLE {search_table(entity.name)}
        USING fts5(text, tokenize = 'trigram case_sensitive 1')""")
    index_unique(entity, layout)
    _index_columns(entity, layout)
    save_layout(entity.name, layout)


def _change_table(entity: Entity[Any], stored: Layout) -> None:
    wanted = wanted_layout(entity, stored)
    for index in unique_indexes(entity.name, stored):
        sql(f"DROP INDEX IF EXISTS {quote(index)}")
    for name, type in wanted["types"].items():
        if name not in stored["types"]:
            _add_column(entity, name, type, wanted["defaults"].get(name))
        elif type != stored["types"][name]:
            _change_type(entity, name, stored["types"][name], type)
    for name, values in narrowed_enums(stored, wanted).items():
        _check_enum(entity, name, values)
    check_new_text_rules(entity, stored)

    index_unique(entity, wanted)
    _index_columns(entity, wanted)
    _index_lists(entity, stored, wanted)
    _index_search(entity, stored, wanted)
    save_layout(entity.name, wanted)


def _define_column(name: str, type: str) -> str:
    column_type = "TEXT" if is_list(type) else _COLUMN_TYPES.get(type, "INTEGER")
    return f"{quote(name)} {column_type}"


def _index_name(entity: Entity[Any], field: str) -> str:
    return quote(f"{entity.name}.{field}")


def _add_column(entity: Entity[Any], name: str, type: str, default: object) -> None:
    table = quote(entity.name)
    sql(f"ALTER TABLE {table} ADD COLUMN {_define_column(name, type)}")
    if default is not None:
        sql(f"UPDATE {table} SET {quote(name)} = ?", to_column(default))


def _change_type(entity: Entity[Any], name: str, old_type: str, new_type: str) -> None:
    table, column = quote(entity.name), quote(name)
    has_values = sql(f"SELECT 1 FROM {table} WHERE {column} NOTNULL LIMIT 1")
    conversion = decimal_conversion(entity, name, old_type)
    if has_values and not conversion and not fits_in(old_type, new_type):
        raise holds_other_type(entity, name, old_type, new_type)

    sql(f"DROP INDEX IF EXISTS {_index_name(entity, name)}")
    if conversion:
        sql(f"UPDATE {table} SET {column} = {conversion}")
    sql(f"ALTER TABLE {table} RENAME COLUMN {column} TO _old")
    sql(f"ALTER TABLE {table} ADD COLUMN {_define_column(name, new_type)}")
    sql(f"UPDATE {table} SET {column} = _old")
    sql(f"ALTER TABLE {table} DROP COLUMN _old")


def _check_enum(entity: Entity[Any], name: str, allowed: Sequence[str]) -> None:
    column = quote(name)
    for (value,) in sql(
        f"SELECT DISTINCT {column} FROM {quote(entity.name)} WHERE {column} NOTNULL"
    ):
        if value not in allowed:
            raise holds_removed_value(entity, name, value)


def _index_columns(entity: Entity[Any], layout: Layout) -> None:
    for name in layout["filters"]:
        if not is_list(layout["types"][name]):
            index = _index_name(entity, name)
            sql(f"CREATE INDEX IF NOT EXISTS {index} ON {quote(entity.name)} ({quote(name)})")


def _index_lists(entity: Entity[Any], stored: Layout, wanted: Layout) -> None:
    for name in list_filters(stored) - list_filters(wanted):
        sql("DELETE FROM _list_items WHERE entity = ? AND field = ?", entity.name, name)
    for name in list_filters(wanted) - list_filters(stored):
        column = quote(name)
        for id, items in sql(
            f"SELECT id, {column} FROM {quote(entity.name)} WHERE {column} NOTNULL"
        ):
            index_items(entity.name, id, name, json.loads(items))


def _index_search(entity: Entity[Any], stored: Layout, wanted: Layout) -> None:
    """Only records with a value in a field that joins or leaves the search need it."""
    changed = set(stored["search"]) ^ set(wanted["search"])
    if not changed:
        return
    has_value = " OR ".join(f"{quote(name)} NOTNULL" for name in changed)
    for (id,) in sql(f"SELECT id FROM {quote(entity.name)} WHERE {has_value}"):
        index_text(entity.name, id, wanted)
