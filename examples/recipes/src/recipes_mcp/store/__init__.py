"""The record store. `open_table` gives an entity's records, to read and write."""

from functools import cache

from .batches import IDS_SCHEMA, batch_schema, create_many
from .database import atomic, open_database, transaction
from .descriptions import allowed_moves, filter_clause, searched_fields
from .entity import ID, PAGING, QUERY, Entity, Record, Stamps
from .layout import references_in
from .migration import migrate
from .prompts import embed_record
from .query.schemas import Query, QueryResult, query_input_schema, query_output_schema
from .resources import complete_id, list_records, read_record, watch_record
from .results import shorten
from .rows import stored_layouts
from .states import change_state
from .table import Store, Table

__all__ = [
    "ID",
    "IDS_SCHEMA",
    "PAGING",
    "QUERY",
    "Entity",
    "Query",
    "QueryResult",
    "Stamps",
    "Table",
    "allowed_moves",
    "atomic",
    "batch_schema",
    "change_state",
    "complete_id",
    "create_many",
    "embed_record",
    "filter_clause",
    "list_records",
    "open_table",
    "query_input_schema",
    "query_output_schema",
    "read_record",
    "searched_fields",
    "shorten",
    "transaction",
    "watch_record",
]


def open_table(entity: Entity[Record]) -> Table[Record]:
    return Table(entity, open_store())


@cache
def open_store() -> Store:
    """The first call opens the store, and brings it in step with the entities."""
    # Not at the top, because that module imports this one.
    from ..entities import ENTITIES

    open_database()
    migrate(ENTITIES)
    return Store(ENTITIES, references_in(stored_layouts()))
