"""What each tool and prompt does. Arguments arrive checked; raise a Refusal to turn a call down."""

from base64 import b64encode

from .mcp.types import Content, Context, Page, Refusal, Reply, text_block
from .paging import Position, Steps, page_of, resume
from .patterns import glob_matcher
from .read import read_part
from .resources import read_file, uri_of
from .root import STEADY, existing, existing_file, locate
from .search import matches_in
from .tree import entries_in, walk
from .write import move, replace_passage, write_atomically

Result = dict[str, object]


def files_list(path: str = ".", cursor: str | None = None) -> Page[Result]:
    folder = existing(path)
    if folder.is_file:
        raise Refusal(f"{folder.path} is a file. Use files_read.")
    below = resume(folder, cursor).names[len(folder.names) :]

    def steps() -> Steps[Result]:
        for entry in entries_in(folder, below[0] if below else ""):
            kind = {"type": "file", "size": entry.size} if entry.is_file else {"type": "folder"}
            yield Position(entry.names), {"path": entry.path, **kind}

    return page_of(steps())


def files_read(
    context: Context,
    path: str,
    start_line: int,
    max_lines: int | None = None,
    cursor: str | None = None,
) -> Result | Reply[Result]:
    file = existing_file(path)
    part = read_part(file, context, start_line, max_lines, cursor)
    about: Result = {"path": file.path, "size": part.size, "mimeType": part.mime_type}
    rest: Result = {"truncated": part.next_cursor is not None}
    if part.next_cursor:
        rest["nextCursor"] = part.next_cursor
    if isinstance(part.content, str):
        return {**about, "start_line": part.start.line, "text": part.content, **rest}

    count, data = len(part.content), b64encode(part.content).decode()
    note = f"Not UTF-8 text, so {count} bytes from offset {part.start.offset} are attached."
    if part.mime_type.startswith("image/") and count == part.size:
        block: Content = {"type": "image", "data": data, "mimeType": part.mime_type}
    else:
        resource = {"uri": uri_of(file), "mimeType": part.mime_type, "blob": data}
        block = {"type": "resource", "resource": resource}
    return Reply({**about, **rest, "note": note}, [block])


def files_search(
    context: Context, path: str = ".", glob: str = "*", text: str = "", cursor: str | None = None
) -> Page[Result]:
    if "\n" in text or "\r" in text:
        raise Refusal("text must be within one line.")
    top = existing(path)
    start = resume(top, cursor)
    matches = glob_matcher(glob)
    depth = -1 if top.is_file else len(top.names)

    def steps() -> Steps[Result]:
        for entry in walk(top, start.names):
            at = start if entry.names == start.names else Position(entry.names)
            is_wanted = entry.is_file and matches(entry.names[depth:])
            yield at, {"path": entry.path} if is_wanted and not text else None
            if is_wanted and text:
                yield from matches_in(entry, text, at)

    return page_of(steps(), context)


def files_write(path: str, content: str, overwrite: bool) -> Result:
    data = content.encode()
    with STEADY:
        file = locate(path)
        if file.is_folder or path.endswith("/"):
            raise Refusal(f"{file.path} is a folder. Name a file in it.")
        if file.is_file and not overwrite:
            raise Refusal(f"{file.path} exists. Use files_edit, or set overwrite to replace it.")
        write_atomically(file, data)
    return {"path": file.path, "size": len(data), "created": not file.is_file}


def files_edit(path: str, old_text: str, new_text: str) -> Result:
    if not old_text:
        raise Refusal("old_text is empty. Quote the passage to replace.")
    with STEADY:
        file = existing_file(path)
        size, line = replace_passage(file, old_text, new_text)
    return {"path": file.path, "size": size, "line": line}


def files_move(from_: str, to: str) -> Result:
    with STEADY:
        source, destination = existing(from_), locate(to)
        if source.is_file and to.endswith("/"):
            raise Refusal(f"{destination.path} is a folder. Name a file in it.")
        move(source, destination)
    return {"from": source.path, "to": destination.path}


def summarize_file_prompt(path: str, context: Context) -> list[Content]:
    file = existing_file(path)
    resource = {"uri": uri_of(file), **read_file(path, context)}
    text = f"Summarize {file.path}: what it is for, its main points, and anything left open."
    return [{"type": "resource", "resource": resource}, text_block(text)]
