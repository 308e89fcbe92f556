from typing import Unpack

from ..entities import CUSTOMER, Customer, CustomerFields
from ..mcp import ADDITIVE, object_schema, tool
from ..store import open_table, shorten

table = open_table(CUSTOMER)


@tool(
    title="Create customer",
    description=(
        "Save a new customer. Use it once for each: a second with the same customer_id is refused."
    ),
    annotations=ADDITIVE,
    input_schema=object_schema(CUSTOMER.draft_fields(), CUSTOMER.needed_fields()),
    output_schema=CUSTOMER.record_schema(),
)
def customers_create(**fields: Unpack[CustomerFields]) -> Customer:
    record = table.create(fields)
    return shorten(CUSTOMER, record)
