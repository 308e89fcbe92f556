"""Keeps the text of each document, since a long one is read in many calls."""

import sqlite3

from ...mcp import Context, Refusal
from ..cache import with_cache
from ..open import open_file
from ..root import DocumentText, Entry
from ..survey import settled_version_of, stored_version_of
from .extractor import extract

MAX_FILE_MIB = 64


def cached_text(entry: Entry, context: Context | None) -> DocumentText:
    def read(cache: sqlite3.Connection) -> DocumentText:
        query = "SELECT text, problem FROM documents WHERE path = ? AND version = ?"
        if kept := cache.execute(query, [entry.path, stored_version_of(entry.stats)]).fetchall():
            return DocumentText(*kept[0])

        version = settled_version_of(entry.stats)
        try:
            with open_file(entry) as file:
                if file.size > MAX_FILE_MIB * 1024 * 1024:
                    return DocumentText(problem=f"it is larger than {MAX_FILE_MIB} MiB")
                content = file.read(0, file.size)
        except Refusal:
            return DocumentText(problem="it cannot be opened")

        found = extract(entry.path.rpartition(".")[2].lower(), content, context)
        cache.execute("REPLACE INTO documents VALUES (?, ?, ?, ?)", [entry.path, version, *found])
        return found

    return with_cache(entry.root, read)
