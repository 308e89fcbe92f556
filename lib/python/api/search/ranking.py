"""Finds operations by plain words. The generator has weighed every word, so this only adds up."""

import sys
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple, NotRequired, TypedDict

from ..endpoint import Effect
from .words import stems_of

MIN_PART_LENGTH = 4
"""A shorter word is part of too many others."""

SUPPLIED = 2
"""So many of the best matches bring in the operations that supply their ids."""

LIST_SHARE = 0.4
SEARCH_SHARE = 0.9
OWN_SHARE = 0.5
"""A supplier scores a share of the match that needs it, and this share of its own score."""

GOOD_SHARE = 0.9
"""A match that is left out is good if it has this share of the best score."""

Scores = dict[int, float]
"""By the position of each operation."""


class Listing(TypedDict):
    name: str
    method: str
    path: str
    summary: str


class Indexed(Listing):
    effect: Effect
    needs: NotRequired[str]
    """The access level that it needs, if the server's is lower."""
    lists: NotRequired[list[int]]
    """The positions of the operations that list the things whose ids it takes."""
    searches: NotRequired[list[int]]
    """The positions of those that find such things by a name."""


class Ranking(NamedTuple):
    served: list[Indexed]
    """The best first."""
    barred: list[Indexed]
    """Those that the access level leaves out, and that match about as well as any."""


class SearchIndex(TypedDict):
    operations: list[Indexed]
    stems: dict[str, str]
    """For each stem, "position:weight" of every operation that it speaks for, between spaces."""


def _known_forms(stem: str, index: SearchIndex) -> list[str]:
    """The stem itself or, if the API never uses it, those that hold it."""
    if stem in index["stems"]:
        return [stem]
    is_long_enough = len(stem.encode()) >= MIN_PART_LENGTH
    return [known for known in index["stems"] if stem in known] if is_long_enough else []


def _weights_of(stem: str, index: SearchIndex) -> dict[int, int]:
    """By the position of each operation."""
    weights: dict[int, int] = {}
    for form in _known_forms(stem, index):
        for entry in index["stems"][form].split():
            position, weight = map(int, entry.split(":"))
            weights[position] = max(weight, weights.get(position, 0))
    return weights


def _best_first(scores: Scores) -> list[int]:
    return sorted(scores, key=lambda position: (-scores[position], position))


def _with_suppliers(scores: Scores, operations: list[Indexed], has_name: bool) -> Scores:
    """A supplier never passes the match that needs it. A search helps only to find a name."""
    raised = dict(scores)
    served = [position for position in _best_first(scores) if "needs" not in operations[position]]
    for position in served[:SUPPLIED]:
        score = scores[position]
        lists = operations[position].get("lists", [])
        searches = operations[position].get("searches", []) if has_name else []
        for supplier in lists + searches:
            share = LIST_SHARE if supplier in lists else SEARCH_SHARE
            earned = min(share * score + OWN_SHARE * scores.get(supplier, 0), score - 1)
            raised[supplier] = max(earned, raised.get(supplier, 0))
    return raised


def rank(query: str, index: SearchIndex, is_visible: Callable[[Indexed], bool]) -> Ranking:
    """An operation's exact name beats all else. What is not visible has no part in the ranking."""
    operations = index["operations"]
    stems = stems_of(query)
    matched: Counter[int] = Counter()
    for stem in stems:
        matched.update(_weights_of(stem, index))

    # A word that the API never uses is likely the name of something in it.
    words = [stem for stem in stems if not (stem.isascii() and stem.isdigit())]
    has_name = any(not _known_forms(word, index) for word in words)
    visible: Scores = {at: score for at, score in matched.items() if is_visible(operations[at])}
    scores = _with_suppliers(visible, operations, has_name)
    for position, operation in enumerate(operations):
        if operation["name"] == query.strip():
            scores[position] = sys.maxsize

    ranked = [at for at in _best_first(scores) if at in visible or is_visible(operations[at])]
    good = [at for at in ranked if scores[at] >= GOOD_SHARE * scores[ranked[0]]]
    return Ranking(
        served=[operations[at] for at in ranked if "needs" not in operations[at]],
        barred=[operations[at] for at in good if "needs" in operations[at]],
    )
