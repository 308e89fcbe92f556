"""Kept for your files that import it. Import from .files instead."""

from .files.edit import replace_passage
from .files.move import move_entry as move
from .files.write import write_atomically

__all__ = ["move", "replace_passage", "write_atomically"]
