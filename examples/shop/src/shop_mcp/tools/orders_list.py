from ..entities import ORDER, Order
from ..mcp import READ_ONLY, Page, object_schema, tool
from ..store import PAGING, filter_clause, open_table

table = open_table(ORDER)


@tool(
    title="List orders",
    description=f"List orders, newest first. Use it to browse{filter_clause(ORDER)}.",
    annotations=READ_ONLY,
    input_schema=object_schema(ORDER.filter_fields() | PAGING),
    output_schema=ORDER.page_schema(),
)
def orders_list(limit: int, cursor: str | None = None, **filters: object) -> Page[Order]:
    return table.list(filters, limit, cursor)
