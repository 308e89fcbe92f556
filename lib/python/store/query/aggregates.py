"""What a group says of its records: their count, and a field's sum, average, least and most."""

import math
from collections.abc import Callable

from ...mcp import Refusal
from ...mcp.json_values import MAX_SAFE_INTEGER, as_number
from ..database import Fragment
from .columns import Column, column_of, stored_in
from .dialect import Dialect
from .fields import Field
from .schemas import Aggregate

SPLITTER = "1e11"
"""Adding this to a float and taking it away again rounds it to a multiple of 2^-16."""

COUNT = Column("count", Fragment("count(*)"), int, Fragment("count(*)"), "bigint")


def can_aggregate(aggregate: Aggregate, field: Field) -> bool:
    if aggregate in ("sum", "avg"):
        return field.kind in ("integer", "number", "decimal")
    return not field.is_list and field.kind != "boolean"


def aggregate_column(dialect: Dialect, aggregate: Aggregate, field: Field) -> Column:
    name = f"{aggregate}_{field.name}"
    match aggregate:
        case "sum":
            return _sum_column(dialect, name, field)
        case "avg":
            return _average_column(dialect, name, field)
        case _:
            return _extreme_column(dialect, name, field, aggregate)


def sum_too_large() -> Refusal:
    return Refusal("A sum is too large for the database. Add up fewer records at a time.")


def _sum_of_floats(stored: str) -> str:
    """A plain sum of floats depends on the order of the rows and on the database's version.

    Their rounded parts add up exactly, and the remainders are too small for their error to show.
    """
    rounded = f"({stored} + {SPLITTER} - {SPLITTER})"
    return f"(sum({rounded}) + sum({stored} - {rounded}))"


def _sum_of(dialect: Dialect, field: Field) -> str:
    stored = stored_in(dialect, field)
    return _sum_of_floats(stored) if field.kind == "number" else f"CAST(sum({stored}) AS bigint)"


def _sum_column(dialect: Dialect, name: str, field: Field) -> Column:
    total = f"coalesce({_sum_of(dialect, field)}, 0)"
    if field.kind == "decimal":
        return _exact_column(name, total, column_of(dialect, field).read)
    if field.kind == "number":
        return _float_column(name, total)
    return _exact_column(name, total, _read_integer)


def _average_column(dialect: Dialect, name: str, field: Field) -> Column:
    total, count = _sum_of(dialect, field), f"count({stored_in(dialect, field)})"
    if field.kind == "decimal":
        # Whole numbers divide towards zero, so this rounds a half away from it.
        remainder = f"({total} - {total} / {count} * {count})"
        average = f"{total} / {count} + 2 * {remainder} / {count}"
        return _exact_column(name, average, column_of(dialect, field).read)
    return _float_column(name, f"CAST({total} AS double precision) / {count}")


def _extreme_column(dialect: Dialect, name: str, field: Field, aggregate: Aggregate) -> Column:
    column = column_of(dialect, field)
    key = Fragment(f"{aggregate}({column.key.sql})", column.key.values)
    extreme = column._replace(name=name, shown=key, key=key)
    if field.kind == "enum":
        return extreme._replace(read=lambda position: field.choices[position])
    if field.kind == "datetime":
        # The instant chooses the value, and the text after it is the value as it was written.
        shown = Fragment(f"{aggregate}({column.key.sql} || ' ' || {column.shown.sql})")
        return extreme._replace(shown=shown, read=lambda both: both.split(" ")[1])
    return extreme


def _float_column(name: str, sql: str) -> Column:
    return Column(name, Fragment(sql), _read_float, Fragment(sql), "double precision")


def _exact_column(name: str, sql: str, read: Callable[[str], object]) -> Column:
    return Column(name, Fragment(f"CAST({sql} AS text)"), read, Fragment(sql), "bigint")


def _read_float(selected: float) -> float:
    if not math.isfinite(selected):
        raise sum_too_large()
    return as_number(selected)


def _read_integer(digits: str) -> int | str:
    """A client's JSON parser would round a longer number, so that stays text."""
    return int(digits) if abs(int(digits)) <= MAX_SAFE_INTEGER else digits
