"""What a call gives: to a model, and to an owner's code."""

from dataclasses import dataclass
from typing import Annotated, Any, Generic, NotRequired, TypedDict

from ..mcp import Refusal, Reply, Schema
from .endpoint import Data

REPLY_FIELDS: Schema = {
    "type": "array",
    "description": 'Keep only these fields of the reply, or of each item, such as ["id", "user.name"].',
    "items": {"type": "string"},
}
"""The schema of the argument `reply_fields`."""

ReplyFields = Annotated[list[str] | None, REPLY_FIELDS]


class Result(TypedDict):
    status: int
    headers: NotRequired[dict[str, Any]]
    body: NotRequired[Any]
    truncated: NotRequired[bool]
    note: NotRequired[str]
    next: NotRequired[Annotated[dict[str, Any], "The arguments for what follows"]]


ApiReply = Reply[Result]


@dataclass(frozen=True)
class WholeReply(Generic[Data]):
    """A reply as the API gave it."""

    status: int
    headers: dict[str, str]
    """The names are in lower case."""
    body: Data
    """Parsed JSON, a text, or a file's bytes. None if the reply has none."""


class ApiError(Refusal):
    """The API said no. Unless a tool catches this, the model reads the API's own message."""

    def __init__(self, message: str, status: int, body: Any) -> None:
        super().__init__(message)
        self.status = status
        self.body = body
