from ..entities import CUSTOMER, Customer
from ..mcp import READ_ONLY, Page, object_schema, tool
from ..store import PAGING, filter_clause, open_table

table = open_table(CUSTOMER)


@tool(
    title="List customers",
    description=f"List customers, newest first. Use it to browse{filter_clause(CUSTOMER)}.",
    annotations=READ_ONLY,
    input_schema=object_schema(CUSTOMER.filter_fields() | PAGING),
    output_schema=CUSTOMER.page_schema(),
)
def customers_list(limit: int, cursor: str | None = None, **filters: object) -> Page[Customer]:
    return table.list(filters, limit, cursor)
