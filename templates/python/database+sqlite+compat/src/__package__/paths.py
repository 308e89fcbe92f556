"""Kept for your files that import it. Import from .database.paths instead."""

from .database.paths import DATA_PATH

__all__ = ["DATA_PATH"]
