"""Moves a record from one state to another, along its entity's transitions."""

from ..mcp import Refusal
from .entity import Fields, Record
from .table import Table


def change_state(table: Table[Record], id: int, target: str) -> Record:
    entity = table.entity
    [(field, following)] = entity.transitions.items()

    def move(record: Record) -> Fields:
        current = record.get(field, entity.fields[field]["default"])
        allowed = following.get(current, [])
        if target == current or target in allowed:
            return {field: target}
        advice = f"It can move to: {', '.join(allowed)}." if allowed else "That is final."
        raise Refusal(f"This {entity.name} is {current} and cannot move to {target}. {advice}")

    return table.update(id, move)
