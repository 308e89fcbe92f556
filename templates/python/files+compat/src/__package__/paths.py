"""Kept for your files that import it. Import from .files.paths instead."""

from .files.paths import DATA_PATH

__all__ = ["DATA_PATH"]
