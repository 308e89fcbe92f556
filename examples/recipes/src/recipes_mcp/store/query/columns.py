"""The SQL that shows a field and the SQL that orders it, written to agree on every database."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from ...mcp.json_values import as_number
from ..database import PLACEHOLDER, quote
from ..decimals import format_decimal
from .dialect import in_text_order, instant_key, read_list, timestamp_key, timestamp_text
from .fields import TIMESTAMPS, Field


class Fragment(NamedTuple):
    """A piece of SQL, with a placeholder for each of its values."""

    sql: str
    values: Sequence[object] = ()


class Column(NamedTuple):
    """One member of each item in a result."""

    name: str
    shown: Fragment
    read: Callable[[Any], object]
    """Turns what `shown` selected, unless that is NULL, into the member's value."""
    key: Fragment
    """What is compared in place of the value, such as the position of an enum's."""
    key_type: str


def join_fragments(fragments: Sequence[Fragment], separator: str) -> Fragment:
    values = [value for fragment in fragments for value in fragment.values]
    return Fragment(separator.join(fragment.sql for fragment in fragments), values)


def stored_in(field: Field) -> str:
    """The field's column in a table called `record`."""
    return f"record.{quote(field.name)}"


def column_of(field: Field, stored: str | None = None) -> Column:
    stored = stored or stored_in(field)
    shown = Fragment(timestamp_text(stored) if field in TIMESTAMPS else stored)
    key, key_type = _key_of(field, stored)
    return Column(field.name, shown, partial(_read_value, field), key, key_type)


def _key_of(field: Field, stored: str) -> tuple[Fragment, str]:
    match field.kind:
        case "text" | "date":
            return Fragment(in_text_order(stored)), "text"
        case "datetime":
            key = timestamp_key(stored) if field in TIMESTAMPS else instant_key(stored)
            return Fragment(in_text_order(key)), "text"
        case "enum":
            cases = [f"WHEN {PLACEHOLDER} THEN {index}" for index in range(len(field.choices))]
            return Fragment(f"CASE {stored} {' '.join(cases)} END", field.choices), "bigint"
        case "boolean":
            return Fragment(f"CAST({stored} AS integer)"), "bigint"
        case "number":
            return Fragment(stored), "double precision"
        case _:
            return Fragment(stored), "bigint"


def _read_value(field: Field, selected: Any) -> object:
    if field.is_list:
        items = read_list(selected)
        return [int(id) for id in items] if field.kind == "id" else items
    if field.kind == "decimal":
        return format_decimal(selected, field.scale)
    if field.kind == "boolean":
        return bool(selected)
    return as_number(selected) if isinstance(selected, float) else selected
