"""Runs a query. The database filters, groups and sorts, and only one page of rows comes back."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...mcp import Refusal, check_arguments
from ..database import Fragment, join_fragments
from ..entity import Entity
from ..layout import changed_by_newer_version
from ..results import MAX_RESULT_LENGTH, json_length
from ..search import words_of
from ..store import Store
from .aggregates import sum_too_large
from .conditions import Criterion, parse_where, sql_of
from .cursors import Position, is_after, read_cursor, write_cursor
from .dialect import Dialect
from .plans import Item, Plan, plan_of
from .schemas import Query, QueryResult, query_input_schema


class Row(NamedTuple):
    id: int
    position: Position
    values: Sequence[object]
    """One for each column of the plan."""


def run_query(store: Store, entity: Entity[Any], given: Query) -> QueryResult:
    dialect = store.engine.load_dialect()
    # A call from code gets the same checks as one from a model.
    query: Query = check_arguments(query_input_schema(entity), given)
    plan = plan_of(dialect, entity, query)
    criteria = parse_where(entity, query.get("where", {}))
    words = words_of(query.get("query", ""))
    searches = store.engine.reads.holds_words(entity.name, words)
    where = _where_clause([*(sql_of(dialect, each) for each in criteria), *searches])
    all_items = _select_items(dialect, entity, plan, where)

    def positions_of(id: int) -> list[Position]:
        rows = _read_rows(dialect, plan, all_items, Fragment("WHERE id = ?", [id]))
        return [row.position for row in rows]

    question = [entity.name, words, query.get("group_by", []), *_summarize(criteria, plan)]
    start = []
    if cursor := query.get("cursor"):
        start.append(is_after(plan.order, read_cursor(question, cursor, positions_of)))

    # One more than the limit shows whether there is another page.
    limit = query.get("limit", plan.default_limit)
    end = Fragment("LIMIT ?", [limit + 1])
    rows = _read_rows(dialect, plan, all_items, _where_clause(start), _order_clause(plan), end)
    items = _fill_page(plan, rows[:limit])

    [(total,)] = dialect.sql(
        f"SELECT count(*) FROM {dialect.quote(entity.name)} record {where.sql}", *where.values
    )
    _refuse_other_enums(store, entity)
    result: QueryResult = {"items": items, "total": total}
    if len(items) < len(rows):
        last = rows[len(items) - 1]
        result["nextCursor"] = write_cursor(question, last.position, last.id)
    return result


def _refuse_other_enums(store: Store, entity: Entity[Any]) -> None:
    """An enum is compared and sorted by its values' positions, which a newer version may change."""
    for name, values in store.engine.rows.layout(entity.name)["enums"].items():
        if list(entity.fields.get(name, {}).get("enum", values)) != values:
            raise changed_by_newer_version(entity.name, name)


def _where_clause(conditions: Sequence[Fragment]) -> Fragment:
    joined = join_fragments(conditions, " AND ")
    return Fragment(f"WHERE {joined.sql}" if conditions else "", joined.values)


def _named(fragment: Fragment, name: str) -> Fragment:
    return Fragment(f"{fragment.sql} AS {name}", fragment.values)


def _select_items(dialect: Dialect, entity: Entity[Any], plan: Plan, where: Fragment) -> Fragment:
    """Selects every item, with its id, its position and a value for each column."""
    keys = {f"key{index}": each.column for index, each in enumerate(plan.order)}
    shown = {f"value{index}": column for index, column in enumerate(plan.columns)}
    members = [
        Fragment(f"{plan.id} AS id"),
        *(_named(column.key, name) for name, column in keys.items()),
        *(_named(column.shown, name) for name, column in shown.items()),
    ]
    listed = join_fragments(members, ", ")
    items = f"""SELECT {listed.sql} FROM {dialect.quote(entity.name)} record {plan.join}
        {where.sql} {plan.group_by}"""

    # A whole number may have more digits than JSON keeps.
    position = [
        f"CAST({name} AS text) AS digits_of_{name}" if column.key_type == "bigint" else name
        for name, column in keys.items()
    ]
    query = f"SELECT {', '.join(['id', *position, *shown])} FROM ({items}) items"
    return Fragment(query, [*listed.values, *where.values])


def _order_clause(plan: Plan) -> Fragment:
    terms = []
    for index, (column, is_descending) in enumerate(plan.order):
        term = f"key{index} {'DESC' if is_descending else 'ASC'}"
        # An id is never absent, and a word on that would keep its index from being used.
        terms.append(term if column.name == "id" else f"{term} NULLS LAST")
    return Fragment(f"ORDER BY {', '.join(terms)}" if terms else "")


def _summarize(criteria: Sequence[Criterion], plan: Plan) -> list[object]:
    """The conditions and the order as plain data, for a cursor to tell its own query by."""
    return [
        [[field.name, operator, operand] for field, operator, operand in criteria],
        [[column.name, is_descending, column.key.values] for column, is_descending in plan.order],
    ]


def _read_rows(dialect: Dialect, plan: Plan, *clauses: Fragment) -> list[Row]:
    query = join_fragments(clauses, " ")
    try:
        selected = dialect.sql(query.sql, *query.values)
    except Refusal as refusal:
        if dialect.OVERFLOW.search(str(refusal)):
            raise sum_too_large() from None
        raise
    key_count = len(plan.order)
    return [Row(id, cells[:key_count], cells[key_count:]) for id, *cells in selected]


def _item_of(plan: Plan, row: Row) -> Item:
    cells = zip(plan.columns, row.values, strict=True)
    item = {column.name: column.read(value) for column, value in cells if value is not None}
    return plan.finish(item)


def _fill_page(plan: Plan, rows: Sequence[Row]) -> list[Item]:
    """The first items, as many as a result has room for, and at least one."""
    items: list[Item] = []
    length = 0
    for row in rows:
        item = _item_of(plan, row)
        length += json_length(item)
        if items and length > MAX_RESULT_LENGTH:
            break
        items.append(item)
    return items
