from collections.abc import Sequence
from typing import Unpack

from ..entities import RECIPE, Recipe, RecipeFields
from ..mcp import DESTRUCTIVE_IDEMPOTENT, object_schema, tool
from ..store import ID, IF_UPDATED_AT, open_table, shorten

table = open_table(RECIPE)


@tool(
    title="Update recipe",
    description=(
        "Change one recipe. Use it to replace or clear fields; the rest are kept. A list is "
        "replaced whole, so [] empties it."
    ),
    annotations=DESTRUCTIVE_IDEMPOTENT,
    input_schema=object_schema(ID | RECIPE.change_fields() | IF_UPDATED_AT, ["id"]),
    output_schema=RECIPE.record_schema(),
)
def recipes_update(
    id: int,
    clear: Sequence[str] = (),
    if_updated_at: str | None = None,
    **changes: Unpack[RecipeFields],
) -> Recipe:
    record = table.update(id, changes, clear, if_updated_at)
    return shorten(RECIPE, record)
