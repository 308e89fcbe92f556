"""Finds operations by plain words. The generator has weighed every word, so this only adds up."""

import sys
from collections import Counter
from typing import TypedDict

from .words import stems_of

MIN_PART_LENGTH = 4
"""A shorter word is part of too many others."""


class Listing(TypedDict):
    name: str
    method: str
    path: str
    summary: str


class SearchIndex(TypedDict):
    operations: list[Listing]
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


def rank(query: str, index: SearchIndex) -> list[Listing]:
    """The best first. An operation's exact name beats everything else."""
    scores: Counter[int] = Counter()
    for stem in stems_of(query):
        scores.update(_weights_of(stem, index))

    for position, operation in enumerate(index["operations"]):
        if operation["name"] == query.strip():
            scores[position] = sys.maxsize
    ranked = sorted(scores, key=lambda position: (-scores[position], position))
    return [index["operations"][position] for position in ranked]
