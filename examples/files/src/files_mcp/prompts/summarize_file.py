from typing import Annotated

from ..files import complete_path, locate_file, read_resource, uri_of
from ..mcp import Content, Context, prompt, text_block


@prompt(title="Summarize a file", complete={"path": complete_path})
def summarize_file(path: Annotated[str, "Relative to the root"], context: Context) -> list[Content]:
    """Summarize one file"""
    file = locate_file(path)
    resource = {"uri": uri_of(file), **read_resource(file, context)}
    task = f"Summarize {file.path}: what it is for, its main points, and anything left open."
    return [{"type": "resource", "resource": resource}, text_block(task)]
