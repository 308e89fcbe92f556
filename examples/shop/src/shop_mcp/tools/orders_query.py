from typing import Unpack

from ..entities import ORDER
from ..mcp import READ_ONLY, tool
from ..store import Query, QueryResult, open_table, query_input_schema, query_output_schema

table = open_table(ORDER)


@tool(
    title="Query orders",
    description=(
        "Filter, sort, count, group or total orders by any field. Use it to answer a question in "
        "one call."
    ),
    annotations=READ_ONLY,
    input_schema=query_input_schema(ORDER),
    output_schema=query_output_schema(),
)
def orders_query(**query: Unpack[Query]) -> QueryResult:
    return table.query(**query)
