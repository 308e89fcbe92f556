from ..entities import RECIPE, Recipe
from ..mcp import DESTRUCTIVE_IDEMPOTENT, object_schema, tool
from ..store import ID, IF_UPDATED_AT, allowed_moves, change_state, open_table, shorten

table = open_table(RECIPE)


@tool(
    title="Change recipe status",
    description=f"Use it to move one recipe to another status.{allowed_moves(RECIPE)}",
    annotations=DESTRUCTIVE_IDEMPOTENT,
    input_schema=object_schema(ID | RECIPE.state_fields() | IF_UPDATED_AT, ["id", "status"]),
    output_schema=RECIPE.record_schema(),
)
def recipes_transition(id: int, status: str, if_updated_at: str | None = None) -> Recipe:
    record = change_state(table, id, status, if_updated_at)
    return shorten(RECIPE, record)
