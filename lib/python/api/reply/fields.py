"""Keeps the parts of a body that dotted paths name. A path goes through a list into each item."""

from collections.abc import Sequence
from itertools import accumulate

LISTED_DEPTH = 3
SAMPLED_ITEMS = 20
MAX_LISTING_LENGTH = 1500


def _paths_within(key: str, paths: Sequence[str]) -> list[str]:
    return [path.removeprefix(f"{key}.") for path in paths if path.startswith(f"{key}.")]


def select_fields(value: object, paths: Sequence[str]) -> object:
    if isinstance(value, list):
        return [select_fields(item, paths) for item in value]
    if not isinstance(value, dict):
        return value

    selected = {}
    for key, item in value.items():
        if key in paths:
            selected[key] = item
        elif rest := _paths_within(key, paths):
            selected[key] = select_fields(item, rest)
    return selected


def matches_any(value: object, paths: Sequence[str]) -> bool:
    """An empty list or a null may well have such fields at another time."""
    if isinstance(value, list):
        return not value or any(matches_any(item, paths) for item in value)
    if not isinstance(value, dict):
        return value is None
    return any(
        key in paths or ((rest := _paths_within(key, paths)) and matches_any(item, rest))
        for key, item in value.items()
    )


def list_paths(body: object, depth: int = LISTED_DEPTH) -> str:
    """The paths that exist, down to `depth`, as far as there is room. The shortest come first."""
    paths: dict[str, object] = {}
    level = [("", body)]
    for _ in range(depth):
        level = [
            (f"{start}.{key}" if start else key, member)
            for start, value in level
            for item in (value[:SAMPLED_ITEMS] if isinstance(value, list) else [value])
            if isinstance(item, dict)
            for key, member in item.items()
        ]
        paths.update(level)
    ends = accumulate(len(path) + len(", ") for path in paths)
    return ", ".join(p for p, end in zip(paths, ends, strict=True) if end <= MAX_LISTING_LENGTH)
