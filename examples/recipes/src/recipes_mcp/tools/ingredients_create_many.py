from ..entities import INGREDIENT, IngredientFields
from ..mcp import ADDITIVE, tool
from ..store import IDS_SCHEMA, batch_schema, create_many, open_table

table = open_table(INGREDIENT)


@tool(
    title="Create several ingredients",
    description=(
        "Save several new ingredients, all or none. Use it instead of many single creates; a "
        "second with the same name is refused."
    ),
    annotations=ADDITIVE,
    input_schema=batch_schema(INGREDIENT),
    output_schema=IDS_SCHEMA,
)
def ingredients_create_many(items: list[IngredientFields]) -> dict[str, list[int]]:
    return {"ids": create_many(table, items)}
