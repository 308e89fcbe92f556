from ..entities import CUSTOMER, Customer
from ..mcp import READ_ONLY, object_schema, tool
from ..store import ID, open_table, shorten

table = open_table(CUSTOMER)


@tool(
    title="Get customer",
    description="Get one customer. Use it when you know the id.",
    annotations=READ_ONLY,
    input_schema=object_schema(ID, ["id"]),
    output_schema=CUSTOMER.record_schema(),
)
def customers_get(id: int) -> Customer:
    record = table.get(id)
    return shorten(CUSTOMER, record)
