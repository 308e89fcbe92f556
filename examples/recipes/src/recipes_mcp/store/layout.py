"""What a store remembers of each entity.

A server compares this with its own entities: at its start, to see what the spec has changed, and at
each write, in case a newer version has started beside it.
"""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple, TypedDict

from ..mcp import Refusal
from .entity import Entity, Fields
from .values import to_stored_fields

REFERENCE = "reference to "
NAMED_RECORDS = 10


class Layout(TypedDict):
    """`types` and `defaults` also hold the fields that were removed."""

    types: dict[str, str]
    enums: dict[str, list[str]]
    search: list[str]
    filters: list[str]
    required: list[str]
    defaults: dict[str, Any]
    unique: list[list[str]]
    rules: dict[str, str]


class Reference(NamedTuple):
    entity: str
    field: str
    target: str


def to_layout(stored: Mapping[str, Any]) -> Layout:
    """A new entity has no stored layout, and an old store's lacks some keys."""
    return Layout(
        types=stored.get("types", {}),
        enums=stored.get("enums", {}),
        search=stored.get("search", []),
        filters=stored.get("filters", []),
        required=stored.get("required", []),
        defaults=stored.get("defaults", {}),
        unique=stored.get("unique", []),
        rules=stored.get("rules", {}),
    )


def wanted_layout(entity: Entity[Any], stored: Layout) -> Layout:
    removed_defaults = {
        name: value for name, value in stored["defaults"].items() if name not in entity.fields
    }
    return Layout(
        types=stored["types"] | {name: type_of(entity, name) for name in entity.fields},
        enums={name: list(each["enum"]) for name, each in entity.fields.items() if "enum" in each},
        search=list(entity.search),
        filters=list(entity.filters),
        required=list(entity.required),
        defaults=removed_defaults | to_stored_fields(entity, entity.defaults()),
        unique=[list(group) for group in entity.unique],
        rules=rules_of(entity),
    )


def type_of(entity: Entity[Any], name: str) -> str:
    if name in entity.decimals:
        return f"decimal({entity.decimals[name]})"
    if entity.is_reference_list(name):
        return f"array of {REFERENCE}{entity.references[name]}"
    if name in entity.references:
        return REFERENCE + entity.references[name]
    return str(entity.fields[name]["type"])


def is_list(type: str) -> bool:
    return type.startswith("array")


def rules_of(entity: Entity[Any]) -> dict[str, str]:
    """Each is "FORMAT:PATTERN", for the emails, the URLs and the texts with a pattern."""
    return {
        name: f"{schema.get('format', '')}:{schema.get('pattern', '')}"
        for name, schema in entity.fields.items()
        if "pattern" in schema or schema.get("format") in ("email", "uri")
        if name not in entity.decimals
    }


def unique_indexes(entity_name: str, layout: Layout) -> dict[str, list[str]]:
    """The fields of each, by its name."""
    return {f"{entity_name}:unique:{n}": group for n, group in enumerate(layout["unique"])}


def fits_in(old_type: str, new_type: str | None) -> bool:
    """Whether a column of the new type can hold every value of the old."""
    return old_type == new_type or (old_type, new_type) == ("integer", "number")


def list_filters(layout: Layout) -> set[str]:
    """The filters on lists, whose items are indexed in a table of their own."""
    return {name for name in layout["filters"] if is_list(layout["types"][name])}


def narrowed_enums(stored: Layout, wanted: Layout) -> dict[str, list[str]]:
    """The enums whose stored values may no longer be allowed."""
    return {
        name: values
        for name, values in wanted["enums"].items()
        if name not in stored["enums"] or not set(stored["enums"][name]) <= set(values)
    }


def references_in(layouts: Mapping[str, Layout]) -> set[Reference]:
    """A reference that is still in the spec is always a filter."""
    return {
        Reference(entity, field, type.partition(REFERENCE)[2])
        for entity, layout in layouts.items()
        for field, type in layout["types"].items()
        if REFERENCE in type and field in layout["filters"]
    }


def check_against_layout(entity: Entity[Any], values: Fields, layout: Layout) -> None:
    """Refuses to write a value that the newest version of the spec would not have allowed."""
    for name, value in values.items():
        if value is None:
            is_allowed = name not in layout["required"] or name in entity.required
        elif name in layout["enums"]:
            is_allowed = value in layout["enums"][name]
        elif name in entity.fields and name in layout["rules"]:
            is_allowed = layout["rules"][name] == rules_of(entity).get(name)
        elif name in entity.fields:
            is_allowed = fits_in(type_of(entity, name), layout["types"].get(name))
        else:
            is_allowed = True
        if not is_allowed:
            raise changed_by_newer_version(entity.name, name)


def changed_by_newer_version(entity_name: str, field: str) -> Refusal:
    return Refusal(f"A newer version has changed {entity_name}.{field}. Restart this server.")


def holds_other_type(entity: Entity[Any], name: str, old_type: str, new_type: str) -> Refusal:
    return _cannot_change(entity, name, f"its stored values are {old_type}, not {new_type}")


def holds_removed_value(entity: Entity[Any], name: str, value: object) -> Refusal:
    reason = f'records still hold "{value}", which is no longer among its values'
    return _cannot_change(entity, name, reason)


def broken_by_records(entity: Entity[Any], name: str, reason: str, ids: Collection[int]) -> Refusal:
    named = ", ".join(map(str, sorted(ids)[:NAMED_RECORDS]))
    if len(ids) > NAMED_RECORDS:
        named += f" and {len(ids) - NAMED_RECORDS} more"
    fix = "Nothing was changed. Undo that, correct those records, and try again."
    return Refusal(f"Cannot change {entity.name}.{name}: {reason} (ids {named}). {fix}")


def _cannot_change(entity: Entity[Any], name: str, reason: str) -> Refusal:
    fix = "Nothing was changed. Undo that, or add a field with a new name."
    return Refusal(f"Cannot change {entity.name}.{name}: {reason}. {fix}")
