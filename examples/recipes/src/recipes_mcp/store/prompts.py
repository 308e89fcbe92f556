"""Records in prompts."""

from typing import Any

from ..mcp import Content
from .resources import read_record
from .table import Table


def embed_record(table: Table[Any], id: str) -> Content:
    """A content block that holds the whole record."""
    resource = {
        "uri": f"{table.entity.scheme}://{id}",
        "mimeType": "application/json",
        "text": read_record(table, id),
    }
    return {"type": "resource", "resource": resource}
