"""Changes the database, and after a failure says whether the change may have been made."""

from threading import Event
from typing import NotRequired, TypedDict

from ..mcp import Refusal, Schema
from .engine import run_change
from .limits import CHANGE_QUEUE, RESULT_SIZE, Size
from .rows import Rows, Statement


class Change(TypedDict):
    changes: int
    returning: NotRequired[Rows]


CHANGE_SCHEMA: Schema = {
    "type": "object",
    "properties": {
        "changes": {"type": "integer", "description": "How many rows it changed"},
        "returning": {"type": "object", "description": "The result of a RETURNING clause"},
    },
    "required": ["changes"],
}
"""The output schema of a tool that returns a `Change`."""


async def change_rows(statement: Statement, size: Size = RESULT_SIZE) -> Change:
    """Runs one statement in a transaction of its own."""
    may_have_committed = Event()
    try:
        async with CHANGE_QUEUE:
            outcome = await run_change(statement, size, may_have_committed)
    except Refusal as refusal:
        if may_have_committed.is_set():
            result = "The change may have been made. Check before you repeat it."
        else:
            result = "Nothing was changed."
        raise Refusal(f"{refusal}\n{result}") from None

    if outcome.rows["columns"]:
        return {"changes": outcome.changes, "returning": outcome.rows}
    return {"changes": outcome.changes}
