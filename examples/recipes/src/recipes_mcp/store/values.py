"""Converts the values that a column holds in another form than a record does."""

from decimal import Decimal
from typing import Any

from ..mcp import Refusal
from .decimals import MAX_DIGITS, format_decimal, parse_decimal
from .entity import Entity, Fields


def to_stored(entity: Entity[Any], name: str, value: Any) -> Any:
    if value is None:
        return None
    if name in entity.decimals:
        return _to_units(name, value, entity.decimals[name])
    if entity.is_reference_list(name):
        # The ids are text, like the items of any list. A filter gives just one.
        return [str(id) for id in value] if isinstance(value, list | tuple) else str(value)
    return value


def from_stored(entity: Entity[Any], name: str, stored: Any) -> Any:
    if stored is None:
        return None
    if name in entity.decimals:
        return format_decimal(stored, entity.decimals[name])
    if entity.is_reference_list(name):
        return [int(id) for id in stored]
    return stored


def to_stored_fields(entity: Entity[Any], fields: Fields) -> dict[str, Any]:
    return {name: to_stored(entity, name, value) for name, value in fields.items()}


def from_stored_fields(entity: Entity[Any], stored: Fields) -> dict[str, Any]:
    return {name: from_stored(entity, name, value) for name, value in stored.items()}


def check_decimal_bounds(entity: Entity[Any], stored: Fields) -> None:
    """A schema's bounds apply only to numbers, and a decimal may be given as a string."""
    for name in entity.decimals:
        if stored.get(name) is None:
            continue
        amount = Decimal(from_stored(entity, name, stored[name]))
        schema = entity.fields[name]
        if "minimum" in schema and amount < Decimal(str(schema["minimum"])):
            raise Refusal(f"{name} must be at least {schema['minimum']}.")
        if "maximum" in schema and amount > Decimal(str(schema["maximum"])):
            raise Refusal(f"{name} must be at most {schema['maximum']}.")


def _to_units(name: str, value: object, scale: int) -> int:
    units = parse_decimal(value, scale)
    if units is None:
        digits = f"{MAX_DIGITS - scale} digits before the point and {scale} after it"
        raise Refusal(f"{name} must be a decimal with at most {digits}.")
    return units
