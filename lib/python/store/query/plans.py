"""What a query's items are made of and how they are ordered, whether records or groups."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from ...mcp import Refusal
from ..database import Fragment
from ..entity import Entity
from ..results import MAX_RESULT_LENGTH, json_length, shorten
from .aggregates import COUNT, aggregate_column, can_aggregate
from .columns import Column, column_of, stored_in
from .dialect import Dialect
from .fields import ID_FIELD, Field, fields_of, find_named
from .schemas import AGGREGATES, DEFAULT_RECORDS, MAX_ITEMS, Query

LONGEST_ESCAPE = 6
"""JSON writes a character in at most this many."""
CUT_NOTICE = "[cut: get one of the group's records for the whole]"

Item = dict[str, Any]


class Ordering(NamedTuple):
    column: Column
    is_descending: bool


@dataclass
class Plan:
    columns: list[Column]
    order: list[Ordering]
    """No two items are alike in all of these."""
    id: str
    """The SQL for the id of the item, or of the first record in a group."""
    default_limit: int
    finish: Callable[[Item], Item]
    """Makes an item fit for a result."""
    join: str = ""
    group_by: str = ""


def plan_of(dialect: Dialect, entity: Entity[Any], query: Query) -> Plan:
    is_grouped = query.get("group_by") or any(query.get(each) for each in AGGREGATES)
    return (
        _plan_groups(dialect, entity, query)
        if is_grouped
        else _plan_records(dialect, entity, query)
    )


def _plan_records(dialect: Dialect, entity: Entity[Any], query: Query) -> Plan:
    fields = fields_of(entity)
    shown = _find_all(fields, ["id", *(query.get("fields") or fields)], "fields")
    sortable = [column_of(dialect, field) for field in fields.values() if not field.is_list]
    return Plan(
        columns=[column_of(dialect, field) for field in shown],
        order=_order_of(sortable, [*query.get("sort", ()), "-id"]),
        id=stored_in(dialect, ID_FIELD),
        default_limit=DEFAULT_RECORDS,
        finish=partial(shorten, entity),
    )


def _plan_groups(dialect: Dialect, entity: Entity[Any], query: Query) -> Plan:
    if query.get("fields"):
        raise Refusal("fields is for records. Leave it out with group_by, sum, avg, min or max.")
    fields = fields_of(entity)
    grouped = _find_all(fields, query.get("group_by", ()), "group_by")
    lists = [field for field in grouped if field.is_list]
    if len(lists) > 1:
        raise Refusal(f"group_by takes only one list. Leave out {lists[1].name}.")

    computed = [COUNT]
    for aggregate in AGGREGATES:
        allowed = {name: each for name, each in fields.items() if can_aggregate(aggregate, each)}
        chosen = _find_all(allowed, query.get(aggregate, ()), aggregate)
        computed += [aggregate_column(dialect, aggregate, field) for field in chosen]
    # A field may be called `count` or `sum_price`, but none starts with an underscore.
    names = [field.name for field in grouped]
    computed = [
        column._replace(name=f"_{column.name}") if column.name in names else column
        for column in computed
    ]

    groupings = [_grouping_of(dialect, field) for field in grouped]
    columns = [column for column, _ in groupings] + computed
    shared = ", ".join(sql for _, sql in groupings)
    return Plan(
        columns=columns,
        order=_order_of(columns, [*query.get("sort", ()), *names]),
        id=f"min({stored_in(dialect, ID_FIELD)})",
        default_limit=MAX_ITEMS,
        finish=_shorten_group,
        join=dialect.join_list_items(stored_in(dialect, lists[0])) if lists else "",
        group_by=f"GROUP BY {shared}" if shared else "",
    )


def _find_all(allowed: Mapping[str, Field], names: Iterable[str], argument: str) -> list[Field]:
    return [find_named(allowed, name, argument) for name in dict.fromkeys(names)]


def _order_of(sortable: Sequence[Column], sort: Sequence[str]) -> list[Ordering]:
    columns = {column.name: column for column in sortable}
    order: dict[str, Ordering] = {}
    for term in sort:
        column = find_named(columns, term.removeprefix("-"), "sort")
        order.setdefault(column.name, Ordering(column, is_descending=term.startswith("-")))
    return list(order.values())


def _grouped_value(dialect: Dialect, field: Field) -> str:
    """A list puts its record into a group for each of its items."""
    if field.is_list:
        return "CAST(item.value AS bigint)" if field.kind == "id" else "item.value"
    return stored_in(dialect, field)


def _grouping_of(dialect: Dialect, field: Field) -> tuple[Column, str]:
    """The column that names a group, and the SQL for what the group's records share."""
    stored = _grouped_value(dialect, field)
    column = column_of(dialect, field._replace(is_list=False), stored)
    if field.kind != "datetime":
        return column, stored
    # One instant can be written in many ways, so one of them stands for the group.
    shown = Fragment(f"min({dialect.in_text_order(column.shown.sql)})")
    return column._replace(shown=shown), column.key.sql


def _shorten_group(group: Item) -> Item:
    if json_length(group) <= MAX_RESULT_LENGTH:
        return group
    share = MAX_RESULT_LENGTH // LONGEST_ESCAPE // len(group)
    return group | {
        name: f"{value[: share - len(CUT_NOTICE)]} {CUT_NOTICE}"
        for name, value in group.items()
        if len(str(value)) > share
    }
