"""The SQL that shows a field and the SQL that orders it, written to agree on every database."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from ...mcp.json_values import as_number
from ..database import Fragment
from ..values import format_decimal
from .dialect import Dialect
from .fields import TIMESTAMPS, Field


class Column(NamedTuple):
    """One member of each item in a result."""

    name: str
    shown: Fragment
    read: Callable[[Any], object]
    """Turns what `shown` selected, unless that is NULL, into the member's value."""
    key: Fragment
    """What is compared in place of the value, such as the position of an enum's."""
    key_type: str


def stored_in(dialect: Dialect, field: Field) -> str:
    """The field's column in a table called `record`."""
    return f"record.{dialect.quote(field.name)}"


def column_of(dialect: Dialect, field: Field, stored: str | None = None) -> Column:
    stored = stored or stored_in(dialect, field)
    shown = Fragment(dialect.timestamp_text(stored) if field in TIMESTAMPS else stored)
    key, key_type = _key_of(dialect, field, stored)
    return Column(field.name, shown, partial(_read_value, dialect, field), key, key_type)


def _key_of(dialect: Dialect, field: Field, stored: str) -> tuple[Fragment, str]:
    match field.kind:
        case "text" | "date":
            return Fragment(dialect.in_text_order(stored)), "text"
        case "datetime":
            key = (
                dialect.timestamp_key(stored)
                if field in TIMESTAMPS
                else dialect.instant_key(stored)
            )
            return Fragment(dialect.in_text_order(key)), "text"
        case "enum":
            cases = [f"WHEN ? THEN {index}" for index in range(len(field.choices))]
            return Fragment(f"CASE {stored} {' '.join(cases)} END", field.choices), "bigint"
        case "boolean":
            return Fragment(f"CAST({stored} AS integer)"), "bigint"
        case "number":
            return Fragment(stored), "double precision"
        case _:
            return Fragment(stored), "bigint"


def _read_value(dialect: Dialect, field: Field, selected: Any) -> object:
    if field.is_list:
        items = dialect.read_list(selected)
        return [int(id) for id in items] if field.kind == "id" else items
    if field.kind == "decimal":
        return format_decimal(selected, field.scale)
    if field.kind == "boolean":
        return bool(selected)
    return as_number(selected) if isinstance(selected, float) else selected
