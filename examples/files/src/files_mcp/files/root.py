"""The one way from a client's path to the disk. It never leads out of the root."""

import errno
import os
import re
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..mcp import Refusal
from .names import is_allowed, names_between
from .paths import DATA_PATH

MAX_DEPTH = 200
CAUSES = {
    "EACCES": "permission is denied",
    "EPERM": "permission is denied",
    "ENOENT": "it is gone",
    "ENAMETOOLONG": "the name is too long",
    "ENOTEMPTY": "the folder is not empty",
    "ENOSPC": "the disk is full, so it was not changed",
    "EDQUOT": "the disk quota is used up, so it was not changed",
    "EFBIG": "the system allows no file of that size, so it was not changed",
    "EROFS": "the disk is read-only",
}

if not os.path.isdir(DATA_PATH):
    raise Refusal(f"{DATA_PATH} is not a folder. Set MCP_ROOT to the folder to serve.")
ROOT = DATA_PATH.resolve()

TREE_LOCK = threading.RLock()
"""Held from checking a path to using it, so that no other call changes things in between."""


@dataclass(frozen=True)
class Entry:
    """A file, a folder, or a free place for one."""

    names: tuple[str, ...]
    """The parts of its path. The root has none."""
    location: Path
    """Where it stands on disk."""
    target: Path
    """The same, unless it is a link."""
    stats: os.stat_result | None = None
    """None if the place is free."""

    @property
    def path(self) -> str:
        """From the root, as the client knows it."""
        return "/".join(self.names) or "."

    @property
    def is_file(self) -> bool:
        return self.stats is not None and stat.S_ISREG(self.stats.st_mode)

    @property
    def is_folder(self) -> bool:
        return self.stats is not None and stat.S_ISDIR(self.stats.st_mode)

    @property
    def is_link(self) -> bool:
        return self.target != self.location

    @property
    def size(self) -> int:
        return self.stats.st_size if self.stats else 0


@contextmanager
def refuse_disk_errors(path: str) -> Iterator[None]:
    """Turns a system error into a refusal that shows nothing of the disk beyond the root."""
    try:
        yield
    except OSError as error:
        code = errno.errorcode.get(error.errno or errno.EIO, "EIO")
        raise Refusal(f"Cannot use {path}: {CAUSES.get(code, code)}.") from None


def stats_at(location: Path) -> os.stat_result | None:
    try:
        return location.lstat()
    except FileNotFoundError:
        return None


def disk_name(name: str) -> str:
    """Names are UTF-8 on disk, whatever the locale says."""
    return os.fsdecode(name.encode())


def _is_reachable(target: str) -> bool:
    names = names_between(ROOT, target)
    return names is not None and all(map(is_allowed, names))


def _follow_link(path: str, location: Path) -> Path:
    # Resolving also spells out a short name of Windows, such as GIT~1.
    target = os.path.exists(location) and os.path.realpath(location, strict=True)
    if not target or (target != str(location) and not _is_reachable(target)):
        raise Refusal(f"{path} is a link that is broken, off limits or leads outside the root.")
    return Path(target)


def child_of(folder: Entry, name: str) -> Entry:
    names = (*folder.names, name)
    path = "/".join(names)
    if not is_allowed(name):
        raise Refusal(f"{path} is off limits.")
    if len(names) > MAX_DEPTH:
        raise Refusal(f"A path may have at most {MAX_DEPTH} parts.")
    if folder.is_file:
        raise Refusal(f"{folder.path} is a file, not a folder.")

    location = folder.target / disk_name(name)
    with refuse_disk_errors(path):
        if not stats_at(location):
            return Entry(names, location, location)
        target = _follow_link(path, location)
        entry = Entry(names, location, target, target.stat())

    if not (entry.is_file or entry.is_folder):
        raise Refusal(f"{path} is neither a file nor a folder.")
    return entry


def locate(path: str) -> Entry:
    """Finds a place in the root, which may be free. Every link on the way is checked."""
    if re.search("[\0\ud800-\udfff]", path):
        raise Refusal("A path must be text, with no NUL.")
    names = names_between(DATA_PATH, path)
    if names is None:
        raise Refusal(f"{path} is outside the root. Give a path relative to the root.")

    with refuse_disk_errors("."):
        entry = Entry((), ROOT, ROOT, ROOT.stat())
    for name in names:
        entry = child_of(entry, name)
    return entry


def try_locate(path: str) -> Entry | None:
    try:
        return locate(path)
    except Refusal:
        return None


def locate_existing(path: str) -> Entry:
    """Finds a file or a folder that exists."""
    entry = locate(path)
    if not entry.stats:
        raise Refusal(
            f"{entry.path} does not exist. Use files_list or files_search to find a path."
        )
    return entry


def locate_file(path: str) -> Entry:
    """Finds a file that exists."""
    entry = locate_existing(path)
    if not entry.is_file:
        raise Refusal(f"{entry.path} is a folder. Use files_list to see what it holds.")
    return entry


def version_of(stats: os.stat_result | None) -> object:
    """Differs whenever a file has been changed, replaced or removed."""
    if stats is None:
        return None
    return (stats.st_ino, stats.st_size, stats.st_mtime_ns, stats.st_ctime_ns)
