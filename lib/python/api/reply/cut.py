"""Divides a body of any shape into parts that a model can take, with nothing lost or repeated."""

import hashlib
from typing import NamedTuple

from ...mcp import to_json

CUT_MARK = "… [cut]"

MIN_ROOM = 100
"""What a value gets at the least, however long the keys that lead to it."""

Position = tuple[int, ...]
"""Where a part starts: the index of a member at each level, and last that of a text's byte."""


class Part(NamedTuple):
    value: object
    rest: Position = ()
    """Where the next part starts, if there is one."""


def _size_of(value: object) -> int:
    return len(to_json(value).encode())


def _members_of(value: object) -> list[tuple[str | int, object]]:
    """An object's smallest come first, so that a count or a cursor is not behind the list beside it."""
    if isinstance(value, dict):
        return sorted(value.items(), key=lambda member: _size_of(member[1]))
    return list(enumerate(value)) if isinstance(value, list) else []


def _cut_text(text: str, start: int, room: int, mark: str) -> Part:
    content = text.encode()
    end = min(start + room, len(content))
    while True:
        # Such a byte is in the middle of a character.
        while end < len(content) and content[end] & 0xC0 == 0x80:
            end -= 1
        is_last = end == len(content)
        value = content[start:end].decode(errors="replace") + ("" if is_last else mark)
        size = _size_of(value)
        if size <= room:
            return Part(value, () if is_last else (end,))
        end = start + (end - start) * room // size


def _cut_members(whole: object, position: Position, room: int, mark: str) -> Part:
    kept: dict[str | int, object] = {}

    def finish(*rest: int) -> Part:
        if isinstance(whole, dict):
            return Part({key: kept[key] for key in whole if key in kept}, rest)
        return Part(list(kept.values()), rest)

    start = position[0] if position else 0
    left = room - len("[]")
    for index, (key, item) in enumerate(_members_of(whole)[start:], start):
        is_field = isinstance(key, str)
        left -= _size_of(key) + len(":,") if is_field else len(",")
        inner = position[1:] if index == start else ()
        size = _size_of(item)
        # An item is divided only if it is too large by itself, and a text likewise.
        is_divisible = is_field and left > room / 2 and (isinstance(item, list) or size > room)
        if size > left and kept and not is_divisible:
            return finish(index)

        kept[key], rest = cut_part(item, inner, max(left, MIN_ROOM), mark)
        if rest:
            return finish(index, *rest)
        left -= _size_of(kept[key]) if inner else size
    return finish()


def cut_part(value: object, position: Position, room: int, mark: str = "") -> Part:
    """As much of the value, from a position on, as fits in `room` bytes of JSON. It is never empty."""
    if not position and _size_of(value) <= room:
        return Part(value)
    if isinstance(value, str):
        return _cut_text(value, position[0] if position else 0, room, mark)
    return _cut_members(value, position, room, mark)


def shorten(value: object, room: int) -> object:
    """The first part alone, in which a text that was cut is marked."""
    return cut_part(value, (), room, CUT_MARK).value


def describe_position(value: object, position: Position, path: str = "body") -> str:
    """Such as `body.items[29]`."""
    if position and isinstance(value, str):
        return f"byte {position[0]} of the text {path}"
    members = _members_of(value) if position else []
    if not position or position[0] >= len(members):
        return path
    key, item = members[position[0]]
    step = f".{key[:100]}" if isinstance(key, str) else f"[{key}]"
    return describe_position(item, position[1:], path + step)


def digest_at(value: object, position: Position) -> str:
    """Of the list or text that a position lies in. A time or a request's id beside it may vary."""
    if isinstance(value, dict) and len(position) > 1 and position[0] < len(value):
        key, item = _members_of(value)[position[0]]
        return digest_of([key, digest_at(item, position[1:])])
    return digest_of(value)


def digest_of(value: object) -> str:
    return hashlib.sha256(to_json(value).encode()).hexdigest()[:12]
