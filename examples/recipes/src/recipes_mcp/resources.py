"""Records as resources: read, listed, watched, completed and embedded in prompts."""

import re
from collections.abc import Callable
from typing import Any

from .mcp.schema import to_json
from .mcp.types import Body, Content, Page, Resource, ResourceEntry
from .records import ID_PATTERN, Table, not_found

PAGE_SIZE = 50
COMPLETIONS = 101
"""One more than a client is sent, so that it learns that there are more."""


def _parse_id(table: Table[Any], text: str) -> int:
    if not ID_PATTERN.fullmatch(text):
        raise not_found(table.entity.name, text)
    return int(text)


def embed_record(table: Table[Any], id: str) -> Content:
    text = to_json(table.get(_parse_id(table, id)))
    resource = {"uri": f"{table.entity.scheme}://{id}", "mimeType": "application/json"}
    return {"type": "resource", "resource": {**resource, "text": text}}


def complete_id(table: Table[Any]) -> Callable[[str], list[str]]:
    """Completes digits to ids that start with them, and words to ids of records that hold them."""

    def complete(typed: str) -> list[str]:
        if re.fullmatch("[0-9]*", typed):
            return [str(id) for id in table.ids_starting_with(typed, COMPLETIONS)]
        page = table.search(typed[:200], COMPLETIONS)
        return [str(record["id"]) for record in page["items"]]

    return complete


def record_resource(entry: ResourceEntry, table: Table[Any]) -> Resource:
    entity = table.entity

    def read(id: str) -> Body:
        return {"text": to_json(table.get(_parse_id(table, id)))}

    def list_records(cursor: str | None) -> Page[dict[str, str]]:
        page = table.list({}, PAGE_SIZE, cursor)
        page["items"] = [
            {
                "uri": f"{entity.scheme}://{record['id']}",
                "name": record.get(entity.label, f"{entity.name} {record['id']}"),
            }
            for record in page["items"]
        ]
        return page

    return Resource(
        entry,
        read,
        list=list_records,
        complete={"id": complete_id(table)},
        watch=lambda variables, changed: table.watch(_parse_id(table, variables["id"]), changed),
        watch_list=table.watch_list,
    )
