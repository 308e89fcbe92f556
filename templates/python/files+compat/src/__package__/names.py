"""Kept for your files that import it. Import from .files.names instead."""

from .files.names import OFF_LIMITS, is_allowed, names_between

__all__ = ["OFF_LIMITS", "is_allowed", "names_between"]
