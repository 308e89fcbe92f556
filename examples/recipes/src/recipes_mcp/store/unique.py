"""Values that no two records may share. An index enforces that, and a look first names the clash.

Both follow the stored layout, in case a newer version of this server runs beside this one.
"""

from collections.abc import Sequence
from typing import Any

from ..mcp import Refusal
from .database import PLACEHOLDER, quote, sql
from .entity import Entity, Fields
from .layout import Layout, broken_by_records, unique_indexes


class Clash(Refusal):
    def __init__(self, entity_name: str, group: Sequence[str], id: int) -> None:
        self.id = id
        """The record that has the values already."""
        self.fields = " and ".join(group)
        advice = f"Change that {entity_name}, or use another value."
        super().__init__(f"{entity_name} {id} already has this {self.fields}. {advice}")


def refuse_duplicates(entity_name: str, values: Fields, layout: Layout, id: int = 0) -> None:
    """`values` are those of a new record, or the changes to the one with this id."""
    for group in layout["unique"]:
        if not any(values.get(name) is not None for name in group):
            continue
        row = {**_stored_values(entity_name, id, group), **values} if id else values
        if other_id := _find_holder(entity_name, group, row, layout, except_id=id):
            raise Clash(entity_name, group, other_id)


def index_unique(entity: Entity[Any], layout: Layout) -> None:
    """Refuses if stored records share a value."""
    table = quote(entity.name)
    for index, group in unique_indexes(entity.name, layout).items():
        keys = ", ".join(_key(name, quote(name), layout) for name in group)
        has_values = " AND ".join(f"{quote(name)} NOTNULL" for name in group)
        rows = sql(f"""SELECT id FROM (
            SELECT id, count(*) OVER (PARTITION BY {keys}) AS holders
            FROM {table} WHERE {has_values}) AS counted WHERE holders > 1""")
        if ids := [id for (id,) in rows]:
            raise broken_by_records(entity, " and ".join(group), "records share a value", ids)

        # A server of version 0.1.0 may have left an index that the layout no longer names.
        sql(f"DROP INDEX IF EXISTS {quote(index)}")
        sql(f"CREATE UNIQUE INDEX {quote(index)} ON {table} ({keys})")


def _stored_values(entity_name: str, id: int, names: Sequence[str]) -> Fields:
    columns = ", ".join(map(quote, names))
    [row] = sql(f"SELECT {columns} FROM {quote(entity_name)} WHERE id = {PLACEHOLDER}", id)
    return dict(zip(names, row, strict=True))


def _find_holder(
    entity_name: str, group: Sequence[str], row: Fields, layout: Layout, except_id: int
) -> int | None:
    is_same = " AND ".join(
        f"{_key(name, quote(name), layout)} = {_key(name, PLACEHOLDER, layout)}" for name in group
    )
    query = f"SELECT id FROM {quote(entity_name)} WHERE {is_same} AND id != {PLACEHOLDER}"
    holders = sql(query, *(row.get(name) for name in group), except_id)
    return int(holders[0][0]) if holders else None


def _key(name: str, expression: str, layout: Layout) -> str:
    """Email addresses that differ only in case are the same."""
    is_email = layout["rules"].get(name, "").startswith("email:")
    return f"lower({expression})" if is_email else expression
