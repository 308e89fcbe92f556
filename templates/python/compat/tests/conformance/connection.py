"""Kept for your files that import it. New code imports these from `tests/client.py`."""

from ..client import Connection, Json

__all__ = ["Connection", "Json"]
