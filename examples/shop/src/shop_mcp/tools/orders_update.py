from collections.abc import Sequence
from typing import Unpack

from ..entities import ORDER, Order, OrderFields
from ..mcp import DESTRUCTIVE_IDEMPOTENT, object_schema, tool
from ..store import ID, IF_UPDATED_AT, open_table, shorten

table = open_table(ORDER)


@tool(
    title="Update order",
    description="Change one order. Use it to replace or clear fields; the rest are kept.",
    annotations=DESTRUCTIVE_IDEMPOTENT,
    input_schema=object_schema(ID | ORDER.change_fields() | IF_UPDATED_AT, ["id"]),
    output_schema=ORDER.record_schema(),
)
def orders_update(
    id: int,
    clear: Sequence[str] = (),
    if_updated_at: str | None = None,
    **changes: Unpack[OrderFields],
) -> Order:
    record = table.update(id, changes, clear, if_updated_at)
    return shorten(ORDER, record)
