from collections.abc import Sequence
from typing import Unpack

from ..entities import RATING, Rating, RatingFields
from ..mcp import DESTRUCTIVE_IDEMPOTENT, object_schema, tool
from ..store import ID, IF_UPDATED_AT, open_table, shorten

table = open_table(RATING)


@tool(
    title="Update rating",
    description="Change one rating. Use it to replace or clear fields; the rest are kept.",
    annotations=DESTRUCTIVE_IDEMPOTENT,
    input_schema=object_schema(ID | RATING.change_fields() | IF_UPDATED_AT, ["id"]),
    output_schema=RATING.record_schema(),
)
def ratings_update(
    id: int,
    clear: Sequence[str] = (),
    if_updated_at: str | None = None,
    **changes: Unpack[RatingFields],
) -> Rating:
    record = table.update(id, changes, clear, if_updated_at)
    return shorten(RATING, record)
