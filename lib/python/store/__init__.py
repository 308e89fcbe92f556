"""The record store: an entity's table, and the parts that its tools and resources are made of."""

from .descriptions import allowed_moves, describe_fields, filter_clause, searched_fields
from .entity import ID, IDS_SCHEMA, PAGING, QUERY, Entity, Found, Stamps, batch_schema
from .query.schemas import Query, QueryResult, query_input_schema, query_output_schema
from .resources import complete_id, embed_record, list_records, read_record, watch_record
from .results import shorten
from .store import Store
from .table import Table, change_state, create_many

__all__ = [
    "ID",
    "IDS_SCHEMA",
    "PAGING",
    "QUERY",
    "Entity",
    "Found",
    "Query",
    "QueryResult",
    "Stamps",
    "Store",
    "Table",
    "allowed_moves",
    "batch_schema",
    "change_state",
    "complete_id",
    "create_many",
    "describe_fields",
    "embed_record",
    "filter_clause",
    "list_records",
    "query_input_schema",
    "query_output_schema",
    "read_record",
    "searched_fields",
    "shorten",
    "watch_record",
]
