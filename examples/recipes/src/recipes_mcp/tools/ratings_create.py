from typing import Unpack

from ..entities import RATING, Rating, RatingFields
from ..mcp import ADDITIVE, object_schema, tool
from ..store import open_table, shorten

table = open_table(RATING)


@tool(
    title="Create rating",
    description=(
        "Save a new rating. Use it once for each: a second with the same recipe_id and rated_by is "
        "refused."
    ),
    annotations=ADDITIVE,
    input_schema=object_schema(RATING.draft_fields(), RATING.needed_fields()),
    output_schema=RATING.record_schema(),
)
def ratings_create(**fields: Unpack[RatingFields]) -> Rating:
    record = table.create(fields)
    return shorten(RATING, record)
