from ..entities import RECIPE, Recipe
from ..mcp import READ_ONLY, object_schema, tool
from ..store import ID, open_table, shorten

table = open_table(RECIPE)


@tool(
    title="Get recipe",
    description="Get one recipe. Use it when you know the id.",
    annotations=READ_ONLY,
    input_schema=object_schema(ID, ["id"]),
    output_schema=RECIPE.record_schema(),
)
def recipes_get(id: int) -> Recipe:
    record = table.get(id)
    return shorten(RECIPE, record)
