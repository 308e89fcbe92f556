"""What a tool asks the person before it changes or deletes a record.

An answer holds only for the records as they were. If they change before the write, the person is
asked again.
"""

from collections.abc import Callable
from typing import Any

from ..mcp import Refusal, current_context, to_json, with_details
from .deletion import Deletion, IdsByEntity
from .entity import Entity, Fields
from .table import Table


def describe_change(table: Table[Any], id: int, changes: Fields) -> str:
    def lock_record() -> IdsByEntity:
        table.store.engine.rows.lock(table.entity.name, id, to="update")
        return {table.entity.name: {id}}

    record = table.get(id)
    versions = [[table.entity.name, id, record["updated_at"]]]
    _rely_on(table, f"change {id}", versions, lock_record)
    return with_details(f"Change {_name_of(table.entity, record)}?", changes)


def describe_deletion(table: Table[Any], id: int) -> str:
    """Refuses if the delete would be refused, so that nobody is asked in vain."""

    @table.store.atomic
    def look() -> tuple[Fields, Deletion, list[list[object]]]:
        deletion = Deletion(table, id)
        return table.get(id), deletion, _versions_of(table, deletion.affected())

    record, deletion, versions = look()
    _rely_on(table, f"delete {id}", versions, lambda: Deletion(table, id).affected())

    lines = [f"Delete {_name_of(table.entity, record)}?"]
    effects = deletion.effects()
    for affected in effects.get("also_deleted", []):
        lines.append(f"This also deletes {_count_records(affected)}.")
    for affected in effects.get("cleared", []):
        lines.append(f"This also changes {affected['field']} in {_count_records(affected)}.")
    # Without a label, only its fields tell the person which record this is.
    return with_details("\n".join(lines), {} if table.entity.label else record)


def _rely_on(
    table: Table[Any], action: str, versions: object, lock_affected: Callable[[], IdsByEntity]
) -> None:
    context = current_context()
    if context is None:
        return

    def still_holds() -> bool:
        try:
            return _versions_of(table, lock_affected()) == versions
        except Refusal:
            return False

    context.rely_on(to_json(versions))
    table.store.premises.setdefault(context, {})[f"{table.entity.name} {action}"] = still_holds


def _versions_of(table: Table[Any], affected: IdsByEntity) -> list[list[object]]:
    rows = table.store.engine.rows
    return [
        [name, id, values["updated_at"]]
        for name, ids in sorted(affected.items())
        for id, values in rows.values_of(
            name, sorted(ids), ["updated_at"], rows.layout(name)
        ).items()
    ]


def _name_of(entity: Entity[Any], record: Fields) -> str:
    name = f"{entity.name} {record['id']}"
    label = entity.label and record.get(entity.label)
    return f"{name}, {to_json(label)}" if label else name


def _count_records(affected: Fields) -> str:
    noun = "record" if affected["count"] == 1 else "records"
    return f"{affected['count']} {affected['entity']} {noun}"
