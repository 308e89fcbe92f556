"""Kept for your files that import it. Import from .database instead."""

from .database.rows import Rows, Value, refused_by_database

__all__ = ["Rows", "Value", "refused_by_database"]
