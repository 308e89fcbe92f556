from ..entities import INGREDIENT, Ingredient
from ..mcp import READ_ONLY, Page, object_schema, tool
from ..store import PAGING, filter_clause, open_table

table = open_table(INGREDIENT)


@tool(
    title="List ingredients",
    description=f"List ingredients, newest first. Use it to browse{filter_clause(INGREDIENT)}.",
    annotations=READ_ONLY,
    input_schema=object_schema(INGREDIENT.filter_fields() | PAGING),
    output_schema=INGREDIENT.page_schema(),
)
def ingredients_list(limit: int, cursor: str | None = None, **filters: object) -> Page[Ingredient]:
    return table.list(filters, limit, cursor)
