from typing import Annotated

from ..files import changing_files, locate_file, replace_passage
from ..mcp import DESTRUCTIVE, Context, Refusal, tool

OUTPUT = {
    "type": "object",
    "properties": {
        "path": {"type": "string"},
        "size": {"type": "integer", "description": "In bytes"},
        "line": {"type": "integer", "description": "Where the passage starts"},
    },
    "required": ["path", "size", "line"],
}


@tool(title="Edit a file", annotations=DESTRUCTIVE, output_schema=OUTPUT)
def files_edit(
    context: Context,
    path: Annotated[str, "Relative to the root", {"minLength": 0, "maxLength": 4096}],
    old_text: Annotated[str, {"minLength": 0, "maxLength": 100_000}],
    new_text: Annotated[str, {"minLength": 0, "maxLength": 1_000_000}],
) -> dict[str, object]:
    """Replace one passage of a text file and leave the rest as it is. Use it after files_read, since
    old_text must occur exactly once.
    """
    if not old_text:
        raise Refusal("old_text is empty. Quote the passage to replace.")

    with changing_files(context):
        file = locate_file(path)
        edit = replace_passage(file, old_text, new_text)
    return {"path": file.path, "size": edit.size, "line": edit.line}
