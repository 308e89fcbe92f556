"""Changes to files. Each happens whole or not at all."""

import os
import re
import sys
from contextlib import suppress
from functools import partial
from uuid import uuid4

from .mcp.types import Refusal
from .patterns import fold
from .read import opened
from .root import Entry, attempt, stats_at, version_of

EDIT_BYTES = 32 * 1024 * 1024
"""An edit holds the file in memory."""


def write_atomically(file: Entry, content: bytes) -> None:
    """Writes beside the file and renames, so that a reader or a crash finds the old or the new."""
    target, stats = file.target, file.stats
    draft = target.with_name(f".mcp-tmp-{uuid4()}")
    # A rename would replace even a file that is marked read-only.
    if stats and not os.access(target, os.W_OK):
        raise Refusal(f"Cannot use {file.path}: permission is denied.")
    with attempt(file.path):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with open(draft, "xb", opener=partial(os.open, mode=0o600 if stats else 0o666)) as out:
                out.write(content)
                out.flush()
                os.fsync(out.fileno())
            if stats:
                if sys.platform != "win32":
                    with suppress(OSError):  # Only a privileged user may give a file to another.
                        os.chown(draft, stats.st_uid, stats.st_gid)
                draft.chmod(stats.st_mode)
            if version_of(stats_at(target)) != version_of(stats):
                raise Refusal(f"Another program has changed {file.path}. Read it and try again.")
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def _is_utf8(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True


def replace_passage(file: Entry, old_text: str, new_text: str) -> tuple[int, int]:
    """Works on bytes, so that the rest stays as it is in any encoding. Gives the size and line."""
    path = file.path
    if file.size > EDIT_BYTES:
        raise Refusal(f"{path} is too large to edit: the limit is {EDIT_BYTES} bytes.")
    with opened(file) as source:
        content = source.read()
    if 0 in content:
        raise Refusal(f"{path} is binary or UTF-16, and cannot be edited.")
    if not (old_text + new_text).isascii() and not _is_utf8(content):
        raise Refusal(f"{path} is not UTF-8, so old_text and new_text must be ASCII.")
    old, new = old_text.encode(), new_text.encode()
    # Models write LF. In a file that has only CRLF, they mean that.
    if 0 < content.count(b"\n") == content.count(b"\r\n"):
        old, new = (re.sub(rb"\r?\n", b"\r\n", each) for each in (old, new))

    def line_at(offset: int) -> int:
        return content.count(b"\n", 0, offset) + 1

    start = content.find(old)
    if start == -1:
        raise Refusal(f"old_text is not in {path}. Copy it from files_read.")
    if (again := content.find(old, start + 1)) != -1:
        lines = f"lines {line_at(start)} and {line_at(again)}"
        raise Refusal(f"old_text occurs more than once in {path}, on {lines}. Quote more of it.")
    edited = content.replace(old, new, 1)
    write_atomically(file, edited)
    return len(edited), line_at(start)


def move(source: Entry, destination: Entry) -> None:
    """A link is moved itself, not what it points to."""
    old, new = source.location, destination.location
    # Where case is ignored, a file's new spelling seems to be taken, by the file itself.
    is_respelling = destination.path != source.path and fold(destination.path) == fold(source.path)
    with attempt(destination.path):
        if destination.stats and not (is_respelling and os.path.samestat(old.lstat(), new.lstat())):
            raise Refusal(f"{destination.path} exists. Choose a free path.")
        if old in new.parents:
            raise Refusal(f"{source.path} cannot be moved into itself.")
        if source.target != old and new.parent != old.parent:
            raise Refusal(f"{source.path} is a link, which might break in another folder.")
        new.parent.mkdir(parents=True, exist_ok=True)
    with attempt(source.path):
        old.rename(new)
