from typing import Unpack

from ..entities import RATING
from ..mcp import READ_ONLY, tool
from ..store import Query, QueryResult, open_table, query_input_schema, query_output_schema

table = open_table(RATING)


@tool(
    title="Query ratings",
    description=(
        "Filter, sort, count, group or total ratings by any field. Use it to answer a question in "
        "one call."
    ),
    annotations=READ_ONLY,
    input_schema=query_input_schema(RATING),
    output_schema=query_output_schema(),
)
def ratings_query(**query: Unpack[Query]) -> QueryResult:
    return table.query(**query)
