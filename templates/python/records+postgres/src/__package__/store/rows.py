"""Writes rows to PostgreSQL, and keeps the indexes for search and list filters in step with them.

The indexes follow the stored layout, in case a newer version of this server runs beside this one.
"""

from typing import Literal

from psycopg.errors import UniqueViolation
from psycopg.rows import TupleRow
from psycopg.types.json import Jsonb

from .database import cannot_use, quote, sql
from .entity import Fields
from .layout import Layout, list_filters, to_layout
from .search import search_text

INDEXED_LENGTH = 200
"""An index entry must fit in a third of a page, so it holds only the start of a text."""
FILTERED_ID = "id + 0"
"""Ordered by plain `id`, a query may walk the primary key past all newer records to an old one."""

_ROW_LOCKS = {"refer": "FOR KEY SHARE", "update": "FOR NO KEY UPDATE", "delete": "FOR UPDATE"}


def stored_layouts() -> dict[str, Layout]:
    rows = sql("SELECT name, layout FROM _mcp_entities")
    return {name: to_layout(layout) for name, layout in rows}


def lock_layout(entity_name: str) -> Layout:
    """The layout holds until the transaction ends, since a migration must lock the table."""
    sql(f"LOCK TABLE {quote(entity_name)} IN ROW EXCLUSIVE MODE")
    [(layout,)] = sql("SELECT layout FROM _mcp_entities WHERE name = %s", entity_name)
    return to_layout(layout)


def lock_row(entity_name: str, id: int, to: Literal["refer", "update", "delete"]) -> bool:
    """Says whether the row exists. If so, nobody else can delete it until the transaction ends."""
    return bool(sql(f"SELECT 1 FROM {quote(entity_name)} WHERE id = %s {_ROW_LOCKS[to]}", id))


def insert_row(entity_name: str, values: Fields, layout: Layout) -> int:
    row = {"_search": search_text(values.get(name) for name in layout["search"]), **values}
    columns = ", ".join(map(quote, row))
    placeholders = ", ".join("%s" for _ in row)
    insert = f"INSERT INTO {quote(entity_name)} ({columns}) VALUES ({placeholders}) RETURNING id"
    [(id,)] = _write(insert, *row.values())

    for field in values.keys() & list_filters(layout):
        index_items(entity_name, field, [id])
    return int(id)


def update_row(entity_name: str, id: int, changes: Fields, layout: Layout) -> None:
    assignments = ", ".join(f"{quote(name)} = %s" for name in changes)
    update = f"""UPDATE {quote(entity_name)} SET {assignments}, updated_at = clock_timestamp()
        WHERE id = %s"""
    _write(update, *changes.values(), id)

    if changes.keys() & layout["search"]:
        index_text(entity_name, [id], layout)
    for field in changes.keys() & list_filters(layout):
        delete = "DELETE FROM _mcp_list_items WHERE entity = %s AND field = %s AND id = %s"
        sql(delete, entity_name, field, id)
        index_items(entity_name, field, [id])


def delete_row(entity_name: str, id: int) -> None:
    sql(f"DELETE FROM {quote(entity_name)} WHERE id = %s", id)
    sql("DELETE FROM _mcp_list_items WHERE entity = %s AND id = %s", entity_name, id)


def index_key(column: str, type: str = "string") -> str:
    """What a filter's index holds, and so what a query must compare."""
    return f"left({column}, {INDEXED_LENGTH})" if type == "string" else column


def index_text(entity_name: str, ids: list[int], layout: Layout) -> None:
    table = quote(entity_name)
    columns = ", ".join(map(quote, ["id", *layout["search"]]))
    rows = sql(f"SELECT {columns} FROM {table} WHERE id = ANY(%s)", ids)
    texts = [{"id": id, "text": search_text(values)} for id, *values in rows]

    update = f"""UPDATE {table} record SET _search = folded.text
        FROM jsonb_to_recordset(%s) AS folded (id bigint, text text)
        WHERE record.id = folded.id AND record.id = ANY(%s) AND _search != folded.text"""
    sql(update, Jsonb(texts), ids)


def index_items(entity_name: str, field: str, ids: list[int]) -> None:
    item = index_key(f"unnest({quote(field)})")
    insert = f"""INSERT INTO _mcp_list_items
        SELECT DISTINCT %s, %s, {item}, id FROM {quote(entity_name)} WHERE id = ANY(%s)"""
    sql(insert, entity_name, field, ids)


def _write(statement: str, *values: object) -> list[TupleRow]:
    try:
        return sql(statement, *values)
    except UniqueViolation as error:  # A newer version has made a field unique.
        raise cannot_use(str(error.diag.message_primary), " Nothing was written.") from None
