"""Files as resources: read, listed, watched and completed."""

import asyncio
from base64 import b64encode
from itertools import islice, takewhile
from urllib.parse import quote

from .mcp.types import Body, Changed, Context, Page, Refusal, Stop
from .paging import Position, page_of, resume
from .read import read_part
from .root import Entry, existing_file, locate, version_of
from .tree import entries_in, walk

POLL_SECONDS = 0.25
COMPLETIONS = 101
"""One more than a client is sent, so that it learns that there are more."""


def uri_of(file: Entry) -> str:
    return "file:///" + quote(file.path, safe="/!'()*")


def read_file(path: str, context: Context) -> Body:
    """A resource has no pages, so a long one points to the tool that has."""
    part = read_part(existing_file(path), context)
    if isinstance(part.content, str):
        advice = f"\n[Cut short. For the rest, call files_read with cursor {part.next_cursor}]"
        text = part.content + advice if part.next_cursor else part.content
    elif part.next_cursor:
        text = f"[{part.size} bytes of binary data are too many for a resource. Call files_read.]"
    else:
        return {"mimeType": part.mime_type, "blob": b64encode(part.content).decode()}
    return {"mimeType": "text/plain", "text": text}


def list_files(cursor: str | None) -> Page[dict[str, str]]:
    root = locate(".")
    return page_of(
        (Position(entry.names), {"uri": uri_of(entry), "name": entry.path})
        for entry in walk(root, resume(root, cursor).names)
        if entry.is_file
    )


def _find(path: str) -> Entry | None:
    try:
        return locate(path)
    except Refusal:
        return None


def complete_path(typed: str) -> list[str]:
    """Completes one name at a time, as a shell does."""
    folder_path = typed[: typed.rfind("/") + 1]
    folder = _find(folder_path)
    if not (folder and folder.is_folder):
        return []
    values = (
        folder_path + entry.names[-1] + ("/" if entry.is_folder else "")
        for entry in entries_in(folder, typed.removeprefix(folder_path))
    )
    return list(islice(takewhile(lambda value: value.startswith(typed), values), COMPLETIONS))


def watch_file(variables: dict[str, str], changed: Changed) -> Stop:
    """Polls, because that works on every disk and outlives an editor that saves by renaming."""
    path = variables["path"]

    async def poll(seen: object) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            entry = _find(path)
            now = version_of(entry.stats if entry else None)
            if now != seen:
                changed()
            seen = now

    task = asyncio.create_task(poll(version_of(locate(path).stats)))

    def stop() -> None:
        task.cancel()

    return stop
