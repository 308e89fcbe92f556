from ..entities import RECIPE, Recipe
from ..mcp import DESTRUCTIVE, object_schema, tool
from ..store import ID, open_table, shorten

table = open_table(RECIPE)


@tool(
    title="Edit recipe",
    description=(
        "Replace one passage in a text of one recipe. Use it instead of sending a long text again."
    ),
    annotations=DESTRUCTIVE,
    input_schema=object_schema(ID | RECIPE.edit_fields(), ["id", "field", "old_text", "new_text"]),
    output_schema=RECIPE.record_schema(),
)
def recipes_edit(id: int, **edit: str) -> Recipe:
    record = table.edit(id, **edit)
    return shorten(RECIPE, record)
