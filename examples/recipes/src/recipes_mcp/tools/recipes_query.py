from typing import Unpack

from ..entities import RECIPE
from ..mcp import READ_ONLY, tool
from ..store import Query, QueryResult, open_table, query_input_schema, query_output_schema

table = open_table(RECIPE)


@tool(
    title="Query recipes",
    description=(
        "Filter, sort, count, group or total recipes by any field. Use it to answer a question in "
        "one call."
    ),
    annotations=READ_ONLY,
    input_schema=query_input_schema(RECIPE),
    output_schema=query_output_schema(),
)
def recipes_query(**query: Unpack[Query]) -> QueryResult:
    return table.query(**query)
