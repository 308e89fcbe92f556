"""Creates several records, all or none."""

from collections.abc import Sequence
from typing import Any

from ..mcp import Refusal, Schema, object_schema
from .database import atomic, sql
from .entity import ID, Entity, Fields
from .table import Table
from .unique import Clash

MAX_BATCH_SIZE = 100
IDS_SCHEMA = object_schema({"ids": {"type": "array", "items": ID["id"]}}, ["ids"])


def batch_schema(entity: Entity[Any]) -> Schema:
    draft = object_schema(entity.draft_fields(), entity.needed_fields())
    items: Schema = {"type": "array", "items": draft, "minItems": 1, "maxItems": MAX_BATCH_SIZE}
    return object_schema({"items": items}, ["items"])


@atomic
def create_many(table: Table[Any], items: Sequence[Fields]) -> list[int]:
    """Gives the new ids in the order of the items."""
    # A caller may catch the refusal and go on with a transaction of its own.
    sql("SAVEPOINT batch")
    ids: list[int] = []
    for fields in items:
        try:
            ids.append(table.create(fields)["id"])
        except Refusal as refusal:
            sql("ROLLBACK TO batch")
            reason = str(refusal)
            # The id of an earlier item means nothing now that it is rolled back.
            if isinstance(refusal, Clash) and refusal.id in ids:
                reason = f"items[{ids.index(refusal.id)}] has the same {refusal.fields}."
            raise Refusal(f"items[{len(ids)}]: {reason} Nothing was stored.") from None
    sql("RELEASE batch")
    return ids
