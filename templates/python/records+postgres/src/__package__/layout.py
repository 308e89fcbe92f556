"""Keeps each entity's table and indexes in step with the catalog. No stored value is dropped."""

import sys
from collections.abc import Sequence
from typing import TypedDict

import psycopg
from psycopg.types.json import Jsonb

from .database import quote, sql
from .entity import Entity
from .mcp.types import Refusal
from .records import fold

INDEXED_LENGTH = 200
"""An index entry must fit in a third of a page, so it holds only the start of a text."""
FILTERED_ID = "id + 0"
"""Ordered by plain `id`, a query may walk the primary key past all newer records to an old one."""
BATCH_SIZE = 500
FORMAT = 1
LAYOUT_LOCK = 0x4D435053  # "MCPS"

_COLUMN_TYPES = {
    "string": "text",
    "array": "text[]",
    "number": "double precision",
    "boolean": "boolean",
}


class Layout(TypedDict):
    """What the store remembers of an entity. `types` also holds the fields that were removed."""

    types: dict[str, str]
    enums: dict[str, list[str]]
    search: list[str]
    filters: list[str]


def column_type(type: str) -> str:
    return _COLUMN_TYPES.get(type, "bigint")


def index_key(column: str, type: str) -> str:
    """What a filter's index holds, and so what a query must compare."""
    return f"left({column}, {INDEXED_LENGTH})" if type == "string" else column


def _exists(name: str) -> bool:
    return bool(sql("SELECT 1 WHERE to_regclass(%s) NOTNULL", quote(name)))


def stored_layout(name: str) -> Layout:
    rows = sql("SELECT layout FROM _mcp_entities WHERE name = %s", name)
    return rows[0][0] if rows else Layout(types={}, enums={}, search=[], filters=[])


def save_layout(name: str, layout: Layout) -> None:
    save = """INSERT INTO _mcp_entities VALUES (%s, %s)
        ON CONFLICT (name) DO UPDATE SET layout = excluded.layout"""
    sql(save, name, Jsonb(layout))


def _wanted_layout(entity: Entity, stored: Layout) -> Layout:
    types = {name: str(field["type"]) for name, field in entity.fields.items()}
    references = {name: f"reference to {target}" for name, target in entity.references.items()}
    return Layout(
        types=stored["types"] | types | references,
        enums={name: list(each["enum"]) for name, each in entity.fields.items() if "enum" in each},
        search=list(entity.search),
        filters=list(entity.filters),
    )


def _search_text(values: Sequence[str | list[str] | None]) -> str:
    texts = ("\n".join(value) if isinstance(value, list) else value or "" for value in values)
    return fold("\n".join(texts))


def reindex(entity: Entity, ids: list[int]) -> None:
    """Rewrites what search and list filters know of these records.

    It follows the stored layout, in case a newer version of this server runs beside this one.
    """
    layout, table = stored_layout(entity.name), quote(entity.name)
    columns = ", ".join(map(quote, ["id", *layout["search"]]))
    rows = sql(f"SELECT {columns} FROM {table} WHERE id = ANY(%s)", ids)
    texts = [{"id": id, "text": _search_text(values)} for id, *values in rows]
    update = f"""UPDATE {table} record SET _search = folded.text
        FROM jsonb_to_recordset(%s) AS folded (id bigint, text text)
        WHERE record.id = folded.id AND record.id = ANY(%s) AND _search != folded.text"""
    sql(update, Jsonb(texts), ids)
    sql("DELETE FROM _mcp_list_items WHERE entity = %s AND id = ANY(%s)", entity.name, ids)
    for name in layout["filters"]:
        if layout["types"][name] == "array":
            item = index_key(f"unnest({quote(name)})", "string")
            select = f"SELECT DISTINCT %s, %s, {item}, id FROM {table} WHERE id = ANY(%s)"
            sql(f"INSERT INTO _mcp_list_items {select}", entity.name, name, ids)


def claim_store() -> None:
    """Servers that start together take turns here, until their transaction ends."""
    sql("SELECT pg_advisory_xact_lock(%s)", LAYOUT_LOCK)
    if sql("SHOW server_encoding") != [("UTF8",)]:
        raise psycopg.DatabaseError("its encoding must be UTF8")
    if not _exists("_mcp_format"):
        sql(f"CREATE TABLE _mcp_format AS SELECT {FORMAT} AS version")
        sql("CREATE TABLE _mcp_entities (name text PRIMARY KEY, layout jsonb NOT NULL)")
        sql("""CREATE TABLE _mcp_list_items (
            entity text, field text, value text, id bigint,
            PRIMARY KEY (entity, field, value, id))""")
        sql("CREATE INDEX ON _mcp_list_items (id, entity)")
    if sql("SELECT version FROM _mcp_format") != [(FORMAT,)]:
        raise psycopg.DatabaseError("a newer version of this server wrote it")


def claim_table(name: str) -> None:
    """Locks the entity's table, or makes it."""
    if sql("SELECT 1 FROM _mcp_entities WHERE name = %s", name):
        sql(f"LOCK TABLE {quote(name)}")
    elif _exists(name):
        raise Refusal(
            f"The database has a table {quote(name)} that this server did not make. "
            "It was left as it is. Use another database, or another schema by adding "
            "?options=-csearch_path%3DSCHEMA to MCP_DATABASE."
        )
    else:
        sql(f"""CREATE TABLE {quote(name)} (
            id bigint GENERATED BY DEFAULT AS IDENTITY CONSTRAINT {quote(f"{name}:id")} PRIMARY KEY,
            created_at timestamptz(3) NOT NULL DEFAULT now(),
            updated_at timestamptz(3) NOT NULL DEFAULT now(),
            _search text NOT NULL DEFAULT '')""")


def _migrate_field(entity: Entity, name: str, old_type: str | None, wanted: Layout) -> None:
    table, column, index = quote(entity.name), quote(name), quote(f"{entity.name}.{name}")
    new_type = wanted["types"][name]

    def refusal(reason: str) -> Refusal:
        fix = "Nothing was changed. Undo that, or add a field with a new name."
        return Refusal(f"Cannot change {entity.name}.{name}: {reason}. {fix}")

    if old_type is None:
        sql(f"ALTER TABLE {table} ADD COLUMN {column} {column_type(new_type)}")
        if "default" in entity.fields[name]:
            sql(f"UPDATE {table} SET {column} = %s", entity.fields[name]["default"])
    elif old_type != new_type:
        is_widened = (old_type, new_type) == ("integer", "number")
        if not is_widened and sql(f"SELECT 1 FROM {table} WHERE {column} NOTNULL LIMIT 1"):
            raise refusal(f"its stored values are {old_type}, not {new_type}")
        sql(f"DROP INDEX IF EXISTS {index}")
        sql(f"""ALTER TABLE {table} ALTER COLUMN {column}
            TYPE {column_type(new_type)} USING {column if is_widened else "NULL"}""")
    if name in wanted["enums"]:
        select_stray = f"SELECT {column} FROM {table} WHERE {column} != ALL(%s) LIMIT 1"
        for (value,) in sql(select_stray, wanted["enums"][name]):
            raise refusal(f'records still hold "{value}", which is no longer among its values')
    if name in wanted["filters"] and new_type != "array":
        keys = f"{index_key(column, new_type)}, ({FILTERED_ID})"
        sql(f"CREATE INDEX IF NOT EXISTS {index} ON {table} ({keys})")


def _migrate_entity(entity: Entity) -> None:
    stored = stored_layout(entity.name)
    wanted = _wanted_layout(entity, stored)
    if stored == wanted:
        return
    claim_table(entity.name)
    for name in entity.fields:
        _migrate_field(entity, name, stored["types"].get(name), wanted)
    save_layout(entity.name, wanted)
    if (stored["search"], stored["filters"]) != (wanted["search"], wanted["filters"]):
        ids = [id for (id,) in sql(f"SELECT id FROM {quote(entity.name)} ORDER BY id")]
        for start in range(0, len(ids), BATCH_SIZE):
            reindex(entity, ids[start : start + BATCH_SIZE])


def _index_search(name: str) -> None:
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


def migrate(entities: Sequence[Entity]) -> None:
    claim_store()
    for entity in entities:
        _migrate_entity(entity)
        if entity.search and not _exists(f"{entity.name}:search"):
            _index_search(entity.name)
