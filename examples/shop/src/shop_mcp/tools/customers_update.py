from collections.abc import Sequence
from typing import Unpack

from ..entities import CUSTOMER, Customer, CustomerFields
from ..mcp import DESTRUCTIVE_IDEMPOTENT, object_schema, tool
from ..store import ID, IF_UPDATED_AT, open_table, shorten

table = open_table(CUSTOMER)


@tool(
    title="Update customer",
    description="Change one customer. Use it to replace or clear fields; the rest are kept.",
    annotations=DESTRUCTIVE_IDEMPOTENT,
    input_schema=object_schema(ID | CUSTOMER.change_fields() | IF_UPDATED_AT, ["id"]),
    output_schema=CUSTOMER.record_schema(),
)
def customers_update(
    id: int,
    clear: Sequence[str] = (),
    if_updated_at: str | None = None,
    **changes: Unpack[CustomerFields],
) -> Customer:
    record = table.update(id, changes, clear, if_updated_at)
    return shorten(CUSTOMER, record)
