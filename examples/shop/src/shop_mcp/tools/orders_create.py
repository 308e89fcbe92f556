from typing import Unpack

from ..entities import ORDER, Order, OrderFields
from ..mcp import ADDITIVE, object_schema, tool
from ..store import open_table, shorten

table = open_table(ORDER)


@tool(
    title="Create order",
    description=(
        "Save a new order. Use it once for each: a second with the same order_no is refused."
    ),
    annotations=ADDITIVE,
    input_schema=object_schema(ORDER.draft_fields(), ORDER.needed_fields()),
    output_schema=ORDER.record_schema(),
)
def orders_create(**fields: Unpack[OrderFields]) -> Order:
    record = table.create(fields)
    return shorten(ORDER, record)
