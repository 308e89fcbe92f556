from typing import Annotated

from ..files import changing_files, locate, locate_existing, move_entry
from ..mcp import DESTRUCTIVE_IDEMPOTENT, Context, Refusal, tool

OUTPUT = {
    "type": "object",
    "properties": {"from": {"type": "string"}, "to": {"type": "string"}},
    "required": ["from", "to"],
}


@tool(title="Move a file or folder", annotations=DESTRUCTIVE_IDEMPOTENT, output_schema=OUTPUT)
def files_move(
    context: Context,
    from_: Annotated[str, "Relative to the root", {"minLength": 0, "maxLength": 4096}],
    to: Annotated[str, "The whole new path", {"minLength": 0, "maxLength": 4096}],
) -> dict[str, object]:
    """Move a file or a folder to a path that is free, creating any missing folders. Use it also to
    rename one.
    """
    with changing_files(context):
        source = locate_existing(from_)
        destination = locate(to)
        if source.is_file and to.endswith("/"):
            raise Refusal(f"{destination.path} is a folder. Name a file in it.")
        move_entry(source, destination)
    return {"from": source.path, "to": destination.path}
