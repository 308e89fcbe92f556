"""Keeps a store in PostgreSQL."""

from typing import TYPE_CHECKING

from ..engine import Engine
from .database import PostgresDatabase
from .notices import PostgresNotices
from .reads import PostgresReads
from .rows import PostgresRows

if TYPE_CHECKING:
    from ..query.dialect import Dialect
    from ..structure import Structure


def postgres(*, variable: str) -> Engine:
    """The variable holds the database's URL."""
    database = PostgresDatabase(variable)
    rows = PostgresRows(database)

    def load_structure() -> "Structure":
        from .structure import PostgresStructure

        return PostgresStructure(rows)

    def load_dialect() -> "Dialect":
        from .dialect import PostgresDialect

        return PostgresDialect(database)

    notices = PostgresNotices(database)
    return Engine(database, PostgresReads(rows), rows, notices, load_structure, load_dialect)
