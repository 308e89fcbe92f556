from collections.abc import Callable, Iterator

from ..files import (
    Entry,
    FilePage,
    Position,
    Step,
    collect_page,
    entries_in,
    locate_existing,
    resume_at,
)
from ..mcp import READ_ONLY, Context, Refusal, tool

Item = dict[str, object]

INPUT = {
    "type": "object",
    "properties": {
        "path": {
            "type": "string",
            "description": "The folder; the root if left out",
            "minLength": 0,
            "maxLength": 4096,
        },
        "cursor": {
            "type": "string",
            "description": "The nextCursor of the last result",
            "maxLength": 4200,
        },
    },
    "additionalProperties": False,
}

OUTPUT = {
    "type": "object",
    "properties": {
        "items": {
            "type": "array",
            "items": {
                "type": "object",
                "properties": {
                    "path": {"type": "string"},
                    "type": {"type": "string", "enum": ["file", "folder"]},
                    "size": {"type": "integer", "description": "In bytes"},
                },
                "required": ["path", "type"],
            },
        },
        "nextCursor": {"type": "string", "description": "Pass it as cursor for the rest"},
        "hidden": {"type": "integer", "description": "Entries left out: off limits or unreadable"},
    },
    "required": ["items"],
}


@tool(title="List a folder", annotations=READ_ONLY, input_schema=INPUT, output_schema=OUTPUT)
def files_list(context: Context, path: str = ".", cursor: str | None = None) -> FilePage[Item]:
    """List what is directly in a folder, by name. Use it to look around; files_search looks in all
    subfolders.
    """
    folder = locate_existing(path)
    if folder.is_file:
        raise Refusal(f"{folder.path} is a file. Use files_read.")

    hidden = 0

    def count_hidden() -> None:
        nonlocal hidden
        hidden += 1

    page = collect_page(_items_in(folder, cursor, count_hidden), context)
    if hidden:
        page["hidden"] = hidden
    return page


def _items_in(
    folder: Entry, cursor: str | None, left_out: Callable[[], None]
) -> Iterator[Step[Item]]:
    names_below = resume_at(folder, cursor).names[len(folder.names) :]
    first_name = names_below[0] if names_below else ""

    for entry in entries_in(folder, first_name, left_out):
        if entry.is_file:
            item: Item = {"path": entry.path, "type": "file", "size": entry.size}
        else:
            item = {"path": entry.path, "type": "folder"}
        yield Step(Position(entry.names), item)
