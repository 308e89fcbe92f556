"""Kept for your files that import it. New code imports the same names from .store."""

from .store.entity import ID, PAGING, QUERY, Entity, Properties

__all__ = ["ID", "PAGING", "QUERY", "Entity", "Properties"]
