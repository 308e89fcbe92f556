"""Kept for your files that import it. New code imports the same name from .store.paths."""

from .store.paths import DATA_PATH

__all__ = ["DATA_PATH"]
