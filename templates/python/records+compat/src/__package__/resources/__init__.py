"""Kept for your files that import it. New code imports these helpers from .store."""

from typing import Any

from ..mcp import Content
from ..mcp.types import Resource, ResourceEntry
from ..store import Table, complete_id, list_records, read_record, watch_record

__all__ = ["complete_id", "embed_record", "record_resource"]


def embed_record(table: Table[Any], id: str) -> Content:
    resource = {
        "uri": f"{table.entity.scheme}://{id}",
        "mimeType": "application/json",
        "text": read_record(table, id),
    }
    return {"type": "resource", "resource": resource}


def record_resource(entry: ResourceEntry, table: Table[Any]) -> Resource:
    def read(id: str) -> dict[str, str]:
        return {"text": read_record(table, id)}

    return Resource(
        entry,
        read,
        list=lambda cursor: list_records(table, cursor),
        complete={"id": complete_id(table)},
        watch=lambda variables, changed: watch_record(table, variables["id"], changed),
        watch_list=table.watch_list,
    )
