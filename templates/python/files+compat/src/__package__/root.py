"""Kept for your files that import it. Import from .files instead."""

from .files.root import ROOT, Entry, child_of, locate, stats_at, version_of
from .files.root import TREE_LOCK as STEADY
from .files.root import locate_existing as existing
from .files.root import locate_file as existing_file
from .files.root import refuse_disk_errors as attempt

__all__ = [
    "ROOT",
    "STEADY",
    "Entry",
    "attempt",
    "child_of",
    "existing",
    "existing_file",
    "locate",
    "stats_at",
    "version_of",
]
