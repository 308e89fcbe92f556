from ..mcp import DESTRUCTIVE_IDEMPOTENT, object_schema, tool
from ..store import CHANGE_SCHEMA, ID, Change, history


@tool(
    title="Undo a change",
    description=(
        "Put the records of one change back as they were, deleted ones too. Use it to correct a "
        "mistake; history_list has the number."
    ),
    annotations=DESTRUCTIVE_IDEMPOTENT,
    input_schema=object_schema({"change": ID["id"]}, ["change"]),
    output_schema=CHANGE_SCHEMA,
)
def history_undo(change: int) -> Change:
    return history.undo(change)
