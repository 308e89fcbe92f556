"""What a store remembers of the catalog, so that it can tell what has changed since."""

from typing import TypedDict

from .entity import Entity
from .mcp.types import Refusal


class Layout(TypedDict):
    """`types` also holds the fields that were removed."""

    types: dict[str, str]
    enums: dict[str, list[str]]
    search: list[str]
    filters: list[str]


def wanted_layout(entity: Entity, stored: Layout) -> Layout:
    types = {name: str(field["type"]) for name, field in entity.fields.items()}
    references = {name: f"reference to {target}" for name, target in entity.references.items()}
    return Layout(
        types=stored["types"] | types | references,
        enums={name: list(each["enum"]) for name, each in entity.fields.items() if "enum" in each},
        search=list(entity.search),
        filters=list(entity.filters),
    )


def fits_in(old_type: str, new_type: str | None) -> bool:
    """Whether a column of the new type can hold every value of the old."""
    return old_type == new_type or (old_type, new_type) == ("integer", "number")


def _cannot_change(entity: Entity, name: str, reason: str) -> Refusal:
    fix = "Nothing was changed. Undo that, or add a field with a new name."
    return Refusal(f"Cannot change {entity.name}.{name}: {reason}. {fix}")


def holds_type(entity: Entity, name: str, old_type: str, new_type: str) -> Refusal:
    return _cannot_change(entity, name, f"its stored values are {old_type}, not {new_type}")


def holds_value(entity: Entity, name: str, value: object) -> Refusal:
    reason = f'records still hold "{value}", which is no longer among its values'
    return _cannot_change(entity, name, reason)
