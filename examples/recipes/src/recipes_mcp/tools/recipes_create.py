from typing import Unpack

from ..entities import RECIPE, Recipe, RecipeFields
from ..mcp import ADDITIVE, object_schema, tool
from ..store import open_table, shorten

table = open_table(RECIPE)


@tool(
    title="Create recipe",
    description="Save a new recipe. Use it once for each: a second with the same title is refused.",
    annotations=ADDITIVE,
    input_schema=object_schema(RECIPE.draft_fields(), RECIPE.needed_fields()),
    output_schema=RECIPE.record_schema(),
)
def recipes_create(**fields: Unpack[RecipeFields]) -> Recipe:
    record = table.create(fields)
    return shorten(RECIPE, record)
