"""Turns a query's `where` into SQL, and refuses what a field's type does not allow."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ...mcp import Refusal, Schema, check_arguments
from ..database import Fragment, join_fragments
from ..entity import Entity
from ..values import to_stored
from .columns import column_of, stored_in
from .dialect import Dialect
from .fields import Field, fields_of, find_named

MAX_IN_VALUES = 100

_COMPARISONS = {"eq": "=", "lt": "<", "lte": "<=", "gt": ">", "gte": ">="}

_VALUE_SCHEMAS: dict[str, Schema] = {
    "text": {"type": "string"},
    "enum": {"type": "string"},
    "boolean": {"type": "boolean"},
    "id": {"type": "integer"},
    "integer": {"type": "integer"},
    "number": {"type": "number"},
    "decimal": {"type": ["string", "number"], "maxLength": 30},
    "date": {"type": "string", "format": "date"},
    "datetime": {"type": "string", "format": "date-time"},
}
"""A field's own bounds do not apply: "below 1000" is a fair question where 100 is the most."""

_DATE = re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}")
_DAY_START = "T00:00:00Z"
_DAY_END = "T23:59:60.999999999999999999Z"
_DAY_EDGES = {"lt": _DAY_START, "gte": _DAY_START, "lte": _DAY_END, "gt": _DAY_END}
"""A date that bounds a datetime stands for that whole day, in UTC."""


class Criterion(NamedTuple):
    """One condition on one field, such as `due`, `lt` and a date."""

    field: Field
    operator: str
    operand: Any


def parse_where(entity: Entity[Any], where: Mapping[str, object]) -> list[Criterion]:
    """Checks `where`, and gives its conditions in the same order however it is written."""
    fields = fields_of(entity)
    criteria = []
    for name, given in sorted(where.items()):
        field = find_named(fields, name, "where")
        operators = _operators_of(field)
        if not isinstance(given, Mapping) or any(each not in operators for each in given):
            raise Refusal(f"where.{name} must be an object with any of: {', '.join(operators)}.")

        for operator in sorted(given, key=operators.index):
            operand = _check_operand(field, operator, given[operator])
            if operator == "in":
                operand = [to_stored(entity, name, value) for value in operand]
            elif operator != "empty":
                operand = to_stored(entity, name, operand)
            criteria.append(Criterion(field, operator, operand))
    return criteria


def sql_of(dialect: Dialect, criterion: Criterion) -> Fragment:
    field, operator, operand = criterion
    stored = stored_in(dialect, field)
    match operator:
        case "empty":
            is_empty = dialect.list_is_empty(stored) if field.is_list else f"{stored} IS NULL"
            return Fragment(is_empty if operand else f"NOT ({is_empty})")
        case "has":
            return Fragment(dialect.list_has(stored), [operand])
        case "in":
            return _is_among(dialect, field, operand)
        case "ne":
            # SQL would leave out the records that have no value.
            differs = _compare(dialect, field, "<>", operand)
            return Fragment(f"({differs.sql} OR {stored} IS NULL)", differs.values)
        case _:
            return _compare(dialect, field, _COMPARISONS[operator], operand)


def _operators_of(field: Field) -> list[str]:
    if field.is_list:
        return ["has", "empty"]
    bounds = [] if field.kind == "boolean" else ["lt", "lte", "gt", "gte"]
    return ["eq", "ne", "in", *bounds, "empty"]


def _operand_schema(field: Field, operator: str) -> Schema:
    if operator == "empty":
        return {"type": "boolean"}
    value = _VALUE_SCHEMAS[field.kind]
    if field.choices:
        value = value | {"enum": field.choices}
    if operator == "in":
        return {"type": "array", "items": value, "maxItems": MAX_IN_VALUES}
    return value


def _check_operand(field: Field, operator: str, given: object) -> Any:
    path = f"where.{field.name}.{operator}"
    if given is None:
        raise Refusal(f'{path} cannot be null. To find records with no value, use "empty": true.')
    if field.kind == "datetime" and operator in _DAY_EDGES and _DATE.fullmatch(str(given)):
        given = f"{given}{_DAY_EDGES[operator]}"
    return check_arguments(_operand_schema(field, operator), given, path)


def _key_of_value(dialect: Dialect, field: Field, value: Any) -> Fragment:
    """A value in the form of its field's key."""
    if field.kind == "datetime":
        given = "(SELECT CAST(? AS text) AS value) given"
        return Fragment(f"(SELECT {dialect.instant_key('given.value')} FROM {given})", [value])
    if field.kind == "enum":
        value = field.choices.index(value)
    elif field.kind == "boolean":
        value = int(value)
    return Fragment(f"CAST(? AS {column_of(dialect, field).key_type})", [value])


def _compare(dialect: Dialect, field: Field, comparison: str, value: object) -> Fragment:
    return join_fragments(
        [column_of(dialect, field).key, _key_of_value(dialect, field, value)], f" {comparison} "
    )


def _is_among(dialect: Dialect, field: Field, values: list[object]) -> Fragment:
    if not values:
        return Fragment("1 = 0")
    key = column_of(dialect, field).key
    listed = join_fragments([_key_of_value(dialect, field, value) for value in values], ", ")
    return Fragment(f"{key.sql} IN ({listed.sql})", [*key.values, *listed.values])
