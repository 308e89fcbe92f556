from ..entities import ORDER, Order
from ..mcp import READ_ONLY, object_schema, tool
from ..store import PAGING, QUERY, Found, open_table, searched_fields

table = open_table(ORDER)


@tool(
    title="Search orders",
    description=(
        f"Find orders by words in their {searched_fields(ORDER)}, best match first. Use it when you have no id."
    ),
    annotations=READ_ONLY,
    input_schema=object_schema(QUERY | PAGING, ["query"]),
    output_schema=ORDER.found_schema(),
)
def orders_search(query: str, limit: int, cursor: str | None = None) -> Found[Order]:
    return table.find(query, limit, cursor)
