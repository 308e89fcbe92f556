from ..mcp import READ_ONLY, Page, tool
from ..store import HISTORY_INPUT_SCHEMA, HISTORY_OUTPUT_SCHEMA, Change, history


@tool(
    title="List changes",
    description=(
        "List the recent changes to records, newest first. Use it to see who changed what, or to "
        "find a change to undo."
    ),
    annotations=READ_ONLY,
    input_schema=HISTORY_INPUT_SCHEMA,
    output_schema=HISTORY_OUTPUT_SCHEMA,
)
def history_list(
    limit: int, entity: str | None = None, id: int | None = None, cursor: str | None = None
) -> Page[Change]:
    return history.list(entity, id, limit, cursor)
