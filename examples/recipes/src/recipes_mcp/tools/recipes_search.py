from ..entities import RECIPE, Recipe
from ..mcp import READ_ONLY, object_schema, tool
from ..store import PAGING, QUERY, Found, open_table, searched_fields

table = open_table(RECIPE)


@tool(
    title="Search recipes",
    description=(
        f"Find recipes by words in their {searched_fields(RECIPE)}, best match first. Use it when you have no id."
    ),
    annotations=READ_ONLY,
    input_schema=object_schema(QUERY | PAGING, ["query"]),
    output_schema=RECIPE.found_schema(),
)
def recipes_search(query: str, limit: int, cursor: str | None = None) -> Found[Recipe]:
    return table.find(query, limit, cursor)
