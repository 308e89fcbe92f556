"""Renames and drops tables and columns in SQLite, with all that belongs to them."""

from .database import quote, sql
from .layout import Layout
from .rows import index_text, search_table, to_column


def has_records(entity_name: str) -> bool:
    return bool(sql(f"SELECT 1 FROM {quote(entity_name)} LIMIT 1"))


def has_values(entity_name: str, field: str, layout: Layout) -> bool:
    """The field's default does not count, as a migration gives that to every record."""
    column = quote(field)
    query = f"SELECT 1 FROM {quote(entity_name)} WHERE {column} NOTNULL AND {column} IS NOT ?"
    return bool(sql(f"{query} LIMIT 1", to_column(layout["defaults"].get(field))))


def rename_entity(old: str, new: str) -> None:
    sql(f"ALTER TABLE {quote(old)} RENAME TO {quote(new)}")
    sql(f"ALTER TABLE {search_table(old)} RENAME TO {search_table(new)}")
    sql("UPDATE _list_items SET entity = ? WHERE entity = ?", new, old)
    sql("UPDATE _entities SET name = ? WHERE name = ?", new, old)


def drop_entity(name: str) -> None:
    """For one without records."""
    sql(f"DROP TABLE {quote(name)}")
    sql(f"DROP TABLE {search_table(name)}")
    sql("DELETE FROM _entities WHERE name = ?", name)


def rename_field(entity_name: str, old: str, new: str) -> None:
    sql(f"ALTER TABLE {quote(entity_name)} RENAME COLUMN {quote(old)} TO {quote(new)}")
    sql("UPDATE _list_items SET field = ? WHERE entity = ? AND field = ?", new, entity_name, old)


def drop_field(entity_name: str, field: str) -> None:
    sql(f"ALTER TABLE {quote(entity_name)} DROP COLUMN {quote(field)}")
    sql("DELETE FROM _list_items WHERE entity = ? AND field = ?", entity_name, field)


def index_text_again(entity_name: str, field: str, layout: Layout) -> None:
    """For the records that have a value in the field."""
    for (id,) in sql(f"SELECT id FROM {quote(entity_name)} WHERE {quote(field)} NOTNULL"):
        index_text(entity_name, id, layout)
