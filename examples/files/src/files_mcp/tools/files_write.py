from typing import Annotated

from ..files import changing_files, locate, write_atomically
from ..mcp import DESTRUCTIVE_IDEMPOTENT, Context, Refusal, tool

OUTPUT = {
    "type": "object",
    "properties": {
        "path": {"type": "string"},
        "size": {"type": "integer", "description": "In bytes"},
        "created": {"type": "boolean"},
    },
    "required": ["path", "size", "created"],
}


@tool(title="Write a file", annotations=DESTRUCTIVE_IDEMPOTENT, output_schema=OUTPUT)
def files_write(
    context: Context,
    path: Annotated[str, "Relative to the root", {"minLength": 0, "maxLength": 4096}],
    # With minLength 0, a blank string is a value and not an absence.
    content: Annotated[str, {"minLength": 0, "maxLength": 1_000_000}],
    overwrite: bool = False,
) -> dict[str, object]:
    """Create a text file and any missing folders, or replace a whole file if overwrite is true. Use
    files_edit to change part of one.
    """
    data = content.encode()
    with changing_files(context):
        file = locate(path)
        if file.is_folder or path.endswith("/"):
            raise Refusal(f"{file.path} is a folder. Name a file in it.")
        if file.is_file and not overwrite:
            raise Refusal(f"{file.path} exists. Use files_edit, or set overwrite to replace it.")
        write_atomically(file, data)
    return {"path": file.path, "size": len(data), "created": not file.is_file}
