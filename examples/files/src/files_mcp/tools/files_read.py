from base64 import b64encode
from typing import Annotated

from ..files import TextPart, locate_file, read_part, uri_of
from ..mcp import READ_ONLY, Content, Context, Reply, tool

Result = dict[str, object]

OUTPUT = {
    "type": "object",
    "properties": {
        "path": {"type": "string"},
        "size": {"type": "integer", "description": "In bytes"},
        "mimeType": {"type": "string"},
        "start_line": {"type": "integer"},
        "text": {"type": "string", "description": "Absent if the content is attached"},
        "truncated": {"type": "boolean", "description": "Whether the file goes on"},
        "nextCursor": {"type": "string", "description": "Pass it as cursor for the rest"},
        "note": {"type": "string"},
    },
    "required": ["path", "size", "mimeType", "truncated"],
}


@tool(title="Read a file", annotations=READ_ONLY, output_schema=OUTPUT)
def files_read(
    context: Context,
    path: Annotated[str, "Relative to the root", {"minLength": 0, "maxLength": 4096}],
    start_line: Annotated[int, {"minimum": 1, "maximum": 2_000_000_000}] = 1,
    max_lines: Annotated[int | None, {"minimum": 1, "maximum": 2_000_000_000}] = None,
    cursor: Annotated[str | None, "The nextCursor of the last result", {"maxLength": 4200}] = None,
) -> Result | Reply[Result]:
    """Read a file, or a range of its lines. Use it once you know the path. A long file comes in
    parts. An image or other binary file is attached.
    """
    file = locate_file(path)
    part = read_part(file, context, start_line, max_lines, cursor)

    result: Result = {"path": file.path, "size": part.size, "mimeType": part.mime_type}
    result["truncated"] = part.next_cursor is not None
    if part.next_cursor:
        result["nextCursor"] = part.next_cursor

    if isinstance(part, TextPart):
        result["start_line"] = part.start_line
        result["text"] = part.text
        if part.note:
            result["note"] = part.note
        return result

    count = len(part.data)
    data = b64encode(part.data).decode()
    if part.mime_type.startswith("image/") and count == part.size:
        attachment: Content = {"type": "image", "data": data, "mimeType": part.mime_type}
    else:
        resource = {"uri": uri_of(file), "mimeType": part.mime_type, "blob": data}
        attachment = {"type": "resource", "resource": resource}
    cause = part.note or "Not UTF-8 text, so"
    result["note"] = f"{cause} {count} bytes from offset {part.offset} are attached."
    return Reply(result, [attachment])
