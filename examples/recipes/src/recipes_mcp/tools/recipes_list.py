from ..entities import RECIPE, Recipe
from ..mcp import READ_ONLY, Page, object_schema, tool
from ..store import PAGING, filter_clause, open_table

table = open_table(RECIPE)


@tool(
    title="List recipes",
    description=f"List recipes, newest first. Use it to browse{filter_clause(RECIPE)}.",
    annotations=READ_ONLY,
    input_schema=object_schema(RECIPE.filter_fields() | PAGING),
    output_schema=RECIPE.page_schema(),
)
def recipes_list(limit: int, cursor: str | None = None, **filters: object) -> Page[Recipe]:
    return table.list(filters, limit, cursor)
