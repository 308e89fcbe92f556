"""Brings each entity's table and indexes in step with the spec. No stored value is dropped."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import psycopg
from psycopg.sql import Literal

from .database import atomic, quote, sql
from .entity import Entity
from .layout import (
    Layout,
    fits_in,
    holds_other_type,
    holds_removed_value,
    list_filters,
    narrowed_enums,
    to_layout,
    wanted_layout,
)
from .rows import FILTERED_ID, index_items, index_key, index_text, stored_layouts
from .structure import claim_store, column_type, create_table, exists, save_layout

BATCH_SIZE = 500


@atomic
def migrate(entities: Sequence[Entity[Any]]) -> None:
    claim_store()
    layouts = stored_layouts()
    for entity in entities:
        if entity.name in layouts:
            _change_table(entity, layouts[entity.name])
        else:
            _create_table(entity)
        if entity.search and not exists(f"{entity.name}:search"):
            _create_search_index(entity.name)


def _create_table(entity: Entity[Any]) -> None:
    layout = wanted_layout(entity, to_layout({}))
    create_table(entity.name, layout["types"])
    _index_columns(entity, layout)
    save_layout(entity.name, layout)


def _change_table(entity: Entity[Any], stored: Layout) -> None:
    wanted = wanted_layout(entity, stored)
    if stored == wanted:
        return

    sql(f"LOCK TABLE {quote(entity.name)}")
    for name, type in wanted["types"].items():
        if name not in stored["types"]:
            _add_column(entity, name, type)
        elif type != stored["types"][name]:
            _change_type(entity, name, stored["types"][name], type)
    for name, values in narrowed_enums(stored, wanted).items():
        _check_enum(entity, name, values)

    _index_columns(entity, wanted)
    _index_lists(entity, stored, wanted)
    _index_search(entity, stored, wanted)
    save_layout(entity.name, wanted)


def _index_name(entity: Entity[Any], field: str) -> str:
    return quote(f"{entity.name}.{field}")


def _add_column(entity: Entity[Any], name: str, type: str) -> None:
    table, column = quote(entity.name), quote(name)
    add = f"ALTER TABLE {table} ADD COLUMN {column} {column_type(type)}"
    if "default" not in entity.fields[name]:
        sql(add)
        return

    # A column's default fills the old rows without rewriting them, or their index entries.
    sql(f"{add} DEFAULT {Literal(entity.fields[name]['default']).as_string()}")
    sql(f"ALTER TABLE {table} ALTER COLUMN {column} DROP DEFAULT")


def _change_type(entity: Entity[Any], name: str, old_type: str, new_type: str) -> None:
    table, column = quote(entity.name), quote(name)
    has_values = sql(f"SELECT 1 FROM {table} WHERE {column} NOTNULL LIMIT 1")
    if has_values and not fits_in(old_type, new_type):
        raise holds_other_type(entity, name, old_type, new_type)

    sql(f"DROP INDEX IF EXISTS {_index_name(entity, name)}")
    sql(f"""ALTER TABLE {table} ALTER COLUMN {column}
        TYPE {column_type(new_type)} USING {column if has_values else "NULL"}""")


def _check_enum(entity: Entity[Any], name: str, allowed: list[str]) -> None:
    column = quote(name)
    strays = sql(
        f"SELECT {column} FROM {quote(entity.name)} WHERE {column} != ALL(%s) LIMIT 1", allowed
    )
    if strays:
        raise holds_removed_value(entity, name, strays[0][0])


def _index_columns(entity: Entity[Any], layout: Layout) -> None:
    for name in layout["filters"]:
        type = layout["types"][name]
        if type != "array":
            sql(f"""CREATE INDEX IF NOT EXISTS {_index_name(entity, name)}
                ON {quote(entity.name)} ({index_key(quote(name), type)}, ({FILTERED_ID}))""")


def _index_lists(entity: Entity[Any], stored: Layout, wanted: Layout) -> None:
    for name in list_filters(stored) - list_filters(wanted):
        sql("DELETE FROM _mcp_list_items WHERE entity = %s AND field = %s", entity.name, name)
    for name in list_filters(wanted) - list_filters(stored):
        for ids in _batches_with_value(entity, [name]):
            index_items(entity.name, name, ids)


def _index_search(entity: Entity[Any], stored: Layout, wanted: Layout) -> None:
    """Only records with a value in a field that joins or leaves the search need it."""
    if changed := set(stored["search"]) ^ set(wanted["search"]):
        for ids in _batches_with_value(entity, changed):
            index_text(entity.name, ids, wanted)


def _batches_with_value(entity: Entity[Any], fields: Iterable[str]) -> Iterator[list[int]]:
    """The ids of the records that have a value in any of the fields."""
    has_value = " OR ".join(f"{quote(name)} NOTNULL" for name in fields)
    ids = [
        id for (id,) in sql(f"SELECT id FROM {quote(entity.name)} WHERE {has_value} ORDER BY id")
    ]
    for start in range(0, len(ids), BATCH_SIZE):
        yield ids[start : start + BATCH_SIZE]


def _create_search_index(name: str) -> None:
    """The index needs the extension pg_trgm. Search works without it, by reading every record."""
    sql("SAVEPOINT extension")
    try:
        # An extension serves the whole database, so it must not vanish with our schema.
        sql("CREATE EXTENSION IF NOT EXISTS pg_trgm SCHEMA public")
        query = "SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'pg_trgm'"
        [(schema,)] = sql(query)
        index, table = quote(f"{name}:search"), quote(name)
        sql(f"CREATE INDEX {index} ON {table} USING gin (_search {schema}.gin_trgm_ops)")
    except psycopg.Error as error:
        sql("ROLLBACK TO extension")
        print(f"Search of {name} has no index: {error.diag.message_primary}.", file=sys.stderr)
    sql("RELEASE extension")
