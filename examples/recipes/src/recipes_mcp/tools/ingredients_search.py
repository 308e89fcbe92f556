from ..entities import INGREDIENT, Ingredient
from ..mcp import READ_ONLY, object_schema, tool
from ..store import PAGING, QUERY, Found, open_table, searched_fields

table = open_table(INGREDIENT)


@tool(
    title="Search ingredients",
    description=(
        f"Find ingredients by words in their {searched_fields(INGREDIENT)}, best match first. Use it when you have no id."
    ),
    annotations=READ_ONLY,
    input_schema=object_schema(QUERY | PAGING, ["query"]),
    output_schema=INGREDIENT.found_schema(),
)
def ingredients_search(query: str, limit: int, cursor: str | None = None) -> Found[Ingredient]:
    return table.find(query, limit, cursor)
