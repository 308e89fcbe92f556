"""The rules for records that hold whichever database keeps them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Protocol, TypedDict, TypeVar, cast

from .entity import Entity
from .mcp.schema import MAX_SAFE_INTEGER, SPACES, to_json
from .mcp.types import Changed, Page, Refusal, Stop

Fields = Mapping[str, Any]
Record = TypeVar("Record", bound=Fields)

MAX_RESULT_LENGTH = 39_000
"""Hosts cut results that are longer than about 40,000 characters."""
CUT_END = " for the whole]"
ID_PATTERN = re.compile("[1-9][0-9]{0,14}")


class Stamps(TypedDict):
    id: int
    created_at: str
    updated_at: str


class Table(Protocol[Record]):
    """One entity's records. Each method is one transaction, and refuses an id that is not there."""

    entity: Entity

    def get(self, id: int) -> Record: ...

    def list(self, filters: Fields, limit: int, cursor: str | None = None) -> Page[Record]:
        """Newest first, as is `search`."""

    def search(self, query: str, limit: int, cursor: str | None = None) -> Page[Record]: ...

    def ids_starting_with(self, digits: str, limit: int) -> Sequence[int]: ...

    def create(self, fields: Fields) -> Record: ...

    def update(
        self, id: int, change: Callable[[Record], Fields], clear: Sequence[str] = ()
    ) -> Record:
        """Nobody else can write the record between `change` seeing it and its result being kept."""

    def delete(self, id: int) -> None:
        """Refuses while other records refer to this one."""

    def watch(self, id: int, changed: Changed) -> Stop:
        """Reports what any process changes, as does `watch_list`."""

    def watch_list(self, changed: Changed) -> Stop: ...


def not_found(name: str, id: object) -> Refusal:
    return Refusal(f"There is no {name} with id {id}. List them to find the right id.")


def would_orphan(name: str, id: int, dependants: str) -> Refusal:
    fix = "Delete those first, or point them elsewhere."
    return Refusal(f"Deleting {name} {id} would orphan {dependants}. {fix}")


def fold(text: str) -> str:
    """Search compares text in this form. Upper case comes last, as it has no final sigma."""
    return unicodedata.normalize("NFC", text.lower().upper())


def words_of(query: str) -> list[str]:
    return re.findall(f"[^{SPACES}\0]+", fold(query))


def id_before(cursor: str | None) -> int:
    """Only ids below this one are on the page."""
    if cursor is None:
        return MAX_SAFE_INTEGER
    if ID_PATTERN.fullmatch(cursor):
        return int(cursor)
    raise Refusal("Unknown cursor. Pass the nextCursor of the previous page, or none.")


def _length(value: object) -> int:
    """As hosts count: in UTF-16 units."""
    return len(to_json(value).encode("utf-16-le")) // 2


def to_page(entity: Entity, records: Iterable[Record], limit: int) -> Page[Record]:
    """Makes a page of at most `limit` records, ending it early if it grows too long."""
    items: list[Record] = []
    length = 0
    for record in records:
        item = abridge(entity, record)
        length += _length(item)
        if items and (len(items) == limit or length > MAX_RESULT_LENGTH):
            return {"items": items, "nextCursor": str(items[-1]["id"])}
        items.append(item)
    return {"items": items}


def _cut(value: object, keep: int, notice: str) -> object:
    if isinstance(value, list) and _length(value) > keep:
        return [*value[: len(value) * keep // _length(value)], notice]
    if isinstance(value, str) and len(value) > keep:
        return f"{value[:keep]} {notice}"
    return value


def abridge(entity: Entity, record: Record) -> Record:
    """Cuts the longest texts and lists of a record that is too long for a result, and says so."""
    shown: Fields = record
    keep = 32_768
    while _length(shown) > MAX_RESULT_LENGTH and keep >= 64:
        notice = f"[cut: read {entity.scheme}://{record['id']}{CUT_END}"
        shown = {name: _cut(value, keep, notice) for name, value in record.items()}
        keep //= 2
    return cast(Record, shown)


def differences(record: Fields, changes: Fields, clear: Sequence[str]) -> dict[str, Any]:
    """The fields whose values differ after the changes; a cleared one is None."""
    for name in clear:
        if name in changes:
            raise Refusal(f"{name} is both given and named in clear. Choose one.")
    wanted = {**changes, **dict.fromkeys(clear)}
    changed = {name: value for name, value in wanted.items() if value != record.get(name)}
    for name, value in changed.items():
        # A model that edits what `abridge` showed it would otherwise store the stump.
        if f"://{record['id']}{CUT_END}" in str(value):
            raise Refusal(f"{name} was cut when you read it. Start from the whole resource.")
    return changed
