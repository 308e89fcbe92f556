"""Keeps every reference pointing to a record that exists."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..mcp import Refusal
from .database import quote, sql
from .entity import Entity, Fields
from .ids import not_found
from .rows import lock_row

NAMED_DEPENDANTS = 10

Doomed = Mapping[str, set[int]]
"""The ids of the records that a delete removes, by the name of their entity."""


def check_targets(entity: Entity[Any], values: Fields) -> None:
    for field, target in entity.references.items():
        value = values.get(field)
        for id in value if isinstance(value, list) else [value]:
            if id is not None and not lock_row(target, int(id), to="refer"):
                raise Refusal(f"{field}: {not_found(target, id)}")


def refuse_to_orphan(name: str, id: int, doomed: Doomed, entities: Sequence[Entity[Any]]) -> None:
    dependants = []
    for other in entities:
        for field in other.references:
            if field not in other.on_delete and (ids := find_dependants(other, field, doomed)):
                named = ", ".join(map(str, ids[:NAMED_DEPENDANTS]))
                dependants.append(f"{len(ids)} in {other.scheme} by {field} (ids {named})")

    if dependants:
        raise Refusal(
            f"Deleting {name} {id} would orphan {'; '.join(dependants)}. "
            "Delete those first, or point them elsewhere."
        )


def find_dependants(entity: Entity[Any], field: str, doomed: Doomed) -> list[int]:
    """The ids of the records that refer to a doomed one by this field, and would outlive it."""
    target_ids = doomed.get(entity.references[field], ())
    referring = {id for target_id in target_ids for id in _referring_ids(entity, field, target_id)}
    return sorted(referring.difference(doomed.get(entity.name, ())))


def _referring_ids(entity: Entity[Any], field: str, target_id: int) -> Iterable[int]:
    query = f"SELECT id FROM {quote(entity.name)} WHERE {quote(field)} = ?"
    if entity.is_reference_list(field):
        query = "SELECT id FROM _list_items WHERE (entity, field, value) = (?, ?, ?)"
        return (id for (id,) in sql(query, entity.name, field, str(target_id)))
    return (id for (id,) in sql(query, target_id))
