from typing import Unpack

from ..entities import INGREDIENT, Ingredient, IngredientFields
from ..mcp import ADDITIVE, object_schema, tool
from ..store import open_table, shorten

table = open_table(INGREDIENT)


@tool(
    title="Create ingredient",
    description=(
        "Save a new ingredient. Use it once for each: a second with the same name is refused."
    ),
    annotations=ADDITIVE,
    input_schema=object_schema(INGREDIENT.draft_fields(), INGREDIENT.needed_fields()),
    output_schema=INGREDIENT.record_schema(),
)
def ingredients_create(**fields: Unpack[IngredientFields]) -> Ingredient:
    record = table.create(fields)
    return shorten(INGREDIENT, record)
