from typing import Annotated

from ..files import changing_files, delete_entry, locate_existing
from ..mcp import DESTRUCTIVE_IDEMPOTENT, Context, tool

OUTPUT = {
    "type": "object",
    "properties": {"path": {"type": "string"}, "deleted": {"type": "boolean"}},
    "required": ["path", "deleted"],
}


@tool(title="Delete a file", annotations=DESTRUCTIVE_IDEMPOTENT, output_schema=OUTPUT)
def files_delete(
    context: Context,
    path: Annotated[str, "Relative to the root", {"minLength": 0, "maxLength": 4096}],
) -> dict[str, object]:
    """Delete a file or an empty folder for good. Use it only when asked to; files_move can set one
    aside instead.
    """
    with changing_files(context):
        entry = locate_existing(path)
        delete_entry(entry)
    return {"path": entry.path, "deleted": True}
