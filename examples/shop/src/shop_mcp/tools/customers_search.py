from ..entities import CUSTOMER, Customer
from ..mcp import READ_ONLY, object_schema, tool
from ..store import PAGING, QUERY, Found, open_table, searched_fields

table = open_table(CUSTOMER)


@tool(
    title="Search customers",
    description=(
        f"Find customers by words in their {searched_fields(CUSTOMER)}, best match first. Use it when you have no id."
    ),
    annotations=READ_ONLY,
    input_schema=object_schema(QUERY | PAGING, ["query"]),
    output_schema=CUSTOMER.found_schema(),
)
def customers_search(query: str, limit: int, cursor: str | None = None) -> Found[Customer]:
    return table.find(query, limit, cursor)
