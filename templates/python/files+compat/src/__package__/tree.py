"""Kept for your files that import it. Import from .files.tree instead."""

from .files.tree import entries_in, walk

__all__ = ["entries_in", "walk"]
