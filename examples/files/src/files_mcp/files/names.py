"""Which paths a client may use, as far as their spelling tells."""

import ntpath
import os
import posixpath
import re
from pathlib import PurePath, PureWindowsPath

from ..mcp import Refusal
from .patterns import name_matches

OFF_LIMITS = [".git", ".env*", ".mcp-tmp-*"]
"""Names that are out of reach at any depth and in any case. The last is a write in progress."""

for _pattern in OFF_LIMITS:
    if re.search(r"[\\/]", _pattern):
        raise Refusal(f"OFF_LIMITS takes names, not paths: {_pattern} would hide nothing.")

_UNSAFE_ON_WINDOWS = re.compile(
    r'[<>:"|?*\0-\x1f]|[. ]$|^(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\.|$)',
    re.IGNORECASE,
)
"""Streams (`a:b`), devices, and endings that Windows drops, so that `.git.` would open `.git`."""


def names_between(root: PurePath, target: str) -> tuple[str, ...] | None:
    """The names that lead from `root` to `target`, or None if it lies outside."""
    system = ntpath if isinstance(root, PureWindowsPath) else posixpath
    full = root / system.normpath(root / target)
    return full.relative_to(root).parts if full.is_relative_to(root) else None


def is_allowed(name: str, on_windows: bool = os.name == "nt") -> bool:
    if on_windows and _UNSAFE_ON_WINDOWS.search(name):
        return False
    return not any(name_matches(pattern, name) for pattern in OFF_LIMITS)
