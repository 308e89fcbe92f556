"""The one way from a client's path to the disk. It never leads out of the root."""

import errno
import os
import re
import stat
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ..data.path import resolve_data_path
from ..mcp import Context, Refusal
from .hidden import HiddenFiles
from .names import is_unsafe, names_between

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

TREE_LOCK = threading.RLock()
"""Held from checking a path to using it, so that no other call changes things in between."""


class DocumentText(NamedTuple):
    text: str = ""
    """A page, slide or sheet starts with a line that has a form feed and `[Page 2]`."""
    problem: str | None = None


class Entry(NamedTuple):
    """A file, a folder, or a free place for one."""

    root: "Root"
    names: tuple[str, ...]
    """The parts of its path. The root has none."""
    location: Path
    """Where it stands on disk."""
    target: Path
    """The same, unless it is a link."""
    stats: os.stat_result | None = None
    """None if the place is free."""
    document: DocumentText | None = None
    """Set by `with_document_text`."""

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


def is_reachable(root: "Root", target: str) -> bool:
    names = names_between(root.real_path, target)
    return names is not None and root.allows(names)


def _follow_link(root: "Root", path: str, location: Path) -> Path:
    # Resolving also spells out a short name of Windows, such as GIT~1.
    target = os.path.exists(location) and os.path.realpath(location, strict=True)
    if not target or (target != str(location) and not is_reachable(root, target)):
        raise Refusal(f"{path} is a link that is broken, off limits or leads outside the root.")
    return Path(target)


def child_of(folder: Entry, name: str) -> Entry:
    root = folder.root
    names = (*folder.names, name)
    path = "/".join(names)
    location = folder.target / disk_name(name)
    # Through a link to a folder, a file has a second path, which the owner's globs may not know.
    is_behind_link = str(location) != os.path.join(root.real_path, *map(disk_name, names))
    if not root.allows(names) or (is_behind_link and not is_reachable(root, str(location))):
        raise Refusal(f"{path} is off limits.")
    if len(names) > MAX_DEPTH:
        raise Refusal(f"A path may have at most {MAX_DEPTH} parts.")
    if folder.is_file:
        raise Refusal(f"{folder.path} is a file, not a folder.")

    with refuse_disk_errors(path):
        if not stats_at(location):
            return Entry(root, names, location, location)
        target = _follow_link(root, path, location)
        entry = Entry(root, names, location, target, target.stat())

    if not (entry.is_file or entry.is_folder):
        raise Refusal(f"{path} is neither a file nor a folder.")
    return entry


@dataclass(eq=False, repr=False, kw_only=True)
class Root:
    """The folder that is served."""

    variable: str
    default_path: str
    server_name: str
    hide: Sequence[str] = ()
    """Globs that are off limits, beside the names that look private."""
    show: Sequence[str] = ()
    """Globs that are served although their names look private."""
    documents: Callable[[Entry, Context | None], DocumentText] | None = None
    """With `read_document` from documents/, PDF and office files are read and searched as text."""
    tool_prefix: str = "files"
    uri_prefix: str = "file:///"
    optional: bool = False
    """The server starts without the folder, and only the calls that need it are refused."""

    def __post_init__(self) -> None:
        self.hidden = HiddenFiles(self.hide, self.show)
        if not self.optional:
            self.locate(".")

    @cached_property
    def given_path(self) -> Path:
        path = resolve_data_path(
            variable=self.variable, default_path=self.default_path, server_name=self.server_name
        )
        if not os.path.isdir(path):
            raise self._not_a_folder(path)
        return path

    def _not_a_folder(self, path: Path) -> Refusal:
        return Refusal(f"{path} is not a folder. Set {self.variable} to the folder to serve.")

    @cached_property
    def real_path(self) -> Path:
        return self.given_path.resolve()

    def allows(self, names: Sequence[str]) -> bool:
        return not any(map(is_unsafe, names)) and names not in self.hidden

    def locate(self, path: str) -> Entry:
        """Finds a place in the root, which may be free. Every link on the way is checked."""
        if re.search("[\0\ud800-\udfff]", path):
            raise Refusal("A path must be text, with no NUL.")
        names = names_between(self.given_path, path)
        if names is None:
            raise Refusal(f"{path} is outside the root. Give a path relative to the root.")

        if not os.path.isdir(self.real_path):
            raise self._not_a_folder(self.given_path)
        with refuse_disk_errors("."):
            entry = Entry(self, (), self.real_path, self.real_path, self.real_path.stat())
        for name in names:
            entry = child_of(entry, name)
        return entry

    def try_locate(self, path: str) -> Entry | None:
        try:
            return self.locate(path)
        except Refusal:
            return None

    def locate_existing(self, path: str) -> Entry:
        """Finds a file or a folder that exists."""
        entry = self.locate(path)
        if not entry.stats:
            tools = f"{self.tool_prefix}_list or {self.tool_prefix}_search"
            raise Refusal(f"{entry.path} does not exist. Use {tools} to find a path.")
        return entry

    def locate_file(self, path: str) -> Entry:
        """Finds a file that exists."""
        entry = self.locate_existing(path)
        if not entry.is_file:
            tool = f"{self.tool_prefix}_list"
            raise Refusal(f"{entry.path} is a folder. Use {tool} to see what it holds.")
        return entry


def version_of(stats: os.stat_result | None) -> object:
    """Differs whenever a file has been changed, replaced or removed."""
    if stats is None:
        return None
    return (stats.st_ino, stats.st_size, stats.st_mtime_ns, stats.st_ctime_ns)
