"""Kept for your files that import it. Import from .database.session instead."""

from .database.session import connect

__all__ = ["connect"]
