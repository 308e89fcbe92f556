from ..entities import ORDER, Order
from ..mcp import READ_ONLY, object_schema, tool
from ..store import ID, open_table, shorten

table = open_table(ORDER)


@tool(
    title="Get order",
    description="Get one order. Use it when you know the id.",
    annotations=READ_ONLY,
    input_schema=object_schema(ID, ["id"]),
    output_schema=ORDER.record_schema(),
)
def orders_get(id: int) -> Order:
    record = table.get(id)
    return shorten(ORDER, record)
