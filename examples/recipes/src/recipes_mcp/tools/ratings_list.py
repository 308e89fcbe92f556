from ..entities import RATING, Rating
from ..mcp import READ_ONLY, Page, object_schema, tool
from ..store import PAGING, filter_clause, open_table

table = open_table(RATING)


@tool(
    title="List ratings",
    description=f"List ratings, newest first. Use it to browse{filter_clause(RATING)}.",
    annotations=READ_ONLY,
    input_schema=object_schema(RATING.filter_fields() | PAGING),
    output_schema=RATING.page_schema(),
)
def ratings_list(limit: int, cursor: str | None = None, **filters: object) -> Page[Rating]:
    return table.list(filters, limit, cursor)
