"""What a change gives, and what is said when it fails."""

from typing import NotRequired, TypedDict

from ..mcp import Refusal, Schema
from .engine import Outcome
from .rows import Rows

NO_DELETING = "This server does not delete rows, which needs --access full."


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


def change_of(outcome: Outcome) -> Change:
    if outcome.rows["columns"]:
        return {"changes": outcome.changes, "returning": outcome.rows}
    return {"changes": outcome.changes}


def failed_change(refusal: Refusal, may_have_committed: bool) -> Refusal:
    if may_have_committed:
        return Refusal(f"{refusal}\nThe change may have been made. Check before you repeat it.")
    return Refusal(f"{refusal}\nNothing was changed.")
