from typing import Unpack

from ..entities import CUSTOMER
from ..mcp import READ_ONLY, tool
from ..store import Query, QueryResult, open_table, query_input_schema, query_output_schema

table = open_table(CUSTOMER)


@tool(
    title="Query customers",
    description=(
        "Filter, sort, count, group or total customers by any field. Use it to answer a question "
        "in one call."
    ),
    annotations=READ_ONLY,
    input_schema=query_input_schema(CUSTOMER),
    output_schema=query_output_schema(),
)
def customers_query(**query: Unpack[Query]) -> QueryResult:
    return table.query(**query)
