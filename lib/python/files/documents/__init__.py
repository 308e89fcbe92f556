"""Reads PDF, Word, Excel and PowerPoint files as text. Its libraries load with the first of them."""

from ...mcp import Context
from ..root import DocumentText, Entry


def read_document(file: Entry, context: Context | None) -> DocumentText:
    from .cached import cached_text

    return cached_text(file, context)
