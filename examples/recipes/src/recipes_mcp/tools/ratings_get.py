from ..entities import RATING, Rating
from ..mcp import READ_ONLY, object_schema, tool
from ..store import ID, open_table, shorten

table = open_table(RATING)


@tool(
    title="Get rating",
    description="Get one rating. Use it when you know the id.",
    annotations=READ_ONLY,
    input_schema=object_schema(ID, ["id"]),
    output_schema=RATING.record_schema(),
)
def ratings_get(id: int) -> Rating:
    record = table.get(id)
    return shorten(RATING, record)
