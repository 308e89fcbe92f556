"""Makes a body small enough for a model: by the fields that it asked for, and then by size."""

from collections.abc import Sequence

from ..mcp import to_json

CUT_MARK = "… [cut]"


def _size_of(value: object) -> int:
    return len(to_json(value).encode())


def select_fields(value: object, paths: Sequence[str]) -> object:
    """Keeps the parts that dotted paths name. A path goes through a list into each of its items."""
    if isinstance(value, list):
        return [select_fields(item, paths) for item in value]
    if not isinstance(value, dict):
        return value

    selected = {}
    for key, item in value.items():
        if key in paths:
            selected[key] = item
        elif rest := [path.removeprefix(f"{key}.") for path in paths if path.startswith(f"{key}.")]:
            selected[key] = select_fields(item, rest)
    return selected


def _cut_list(items: list[object], room: int) -> list[object]:
    kept = []
    left = room - len("[]")
    for item in items:
        left -= _size_of(item) + len(",")
        if left < 0:
            break
        kept.append(item)
    return kept


def _cut_object(value: dict[str, object], room: int) -> dict[str, object]:
    """The smallest members come first, so that a count or a cursor outlasts the list beside it."""
    kept = {}
    left = room - len("{}")
    for key in sorted(value, key=lambda key: _size_of(value[key])):
        left -= _size_of(key) + len(":,")
        shorter = cut_to_size(value[key], left)
        left -= _size_of(shorter)
        if left < 0:
            break
        kept[key] = shorter
    return {key: kept[key] for key in value if key in kept}


def _cut_text(text: str, room: int) -> str:
    kept = text[: max(room, 0)]
    # A character can take up to six bytes in JSON.
    while kept and _size_of(kept + CUT_MARK) > room:
        kept = kept[: int(len(kept) * 0.95)]
    return kept + CUT_MARK


def cut_to_size(value: object, room: int) -> object:
    """The value itself if its JSON fits in `room` bytes. A list loses whole items from its end."""
    if _size_of(value) <= room:
        return value
    if isinstance(value, list):
        return _cut_list(value, room)
    if isinstance(value, dict):
        return _cut_object(value, room)
    return _cut_text(value, room) if isinstance(value, str) else value
