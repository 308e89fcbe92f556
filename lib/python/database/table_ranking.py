"""Ranks tables by their names, columns and comments. It is loaded at the first such search."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

from ..data.text import fold, index_terms, is_long_enough, parse_search
from .hidden import CONSTRAINT_STARTS
from .tokens import Token, list_at, word_at

NAME_WEIGHT = 3
PART_WEIGHT = 0.5
"""For a word that is only a part of one of the table's."""


def _spaced(text: str) -> str:
    """`OrderItems` is two words."""
    return re.sub("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|_", " ", text)


def _singular(term: str) -> str:
    """Enough to take an English plural for its singular. Hints cover the endings of longer words."""
    return re.sub("(?<=...)(es|e|(?<!s)s)$", "", re.sub("(?<=..)(ies|y)$", "i", term))


class _Field:
    def __init__(self, text: str) -> None:
        self._folded = fold(text)
        self.terms = set(map(_singular, set(index_terms(fold(_spaced(text))).split(" "))))

    def match(self, term: str) -> float:
        if _singular(term) in self.terms:
            return 1
        return PART_WEIGHT if is_long_enough(term) and term in self._folded else 0


def details_of(definition: str, tokens: list[Token]) -> str:
    """The names of the columns in a definition, and the comments between its tokens."""
    opening = next((at for at, token in enumerate(tokens) if token.word == "("), len(tokens))
    is_query = word_at(tokens, 1) == "VIEW"
    names = tokens if is_query else [part[0] for part in list_at(tokens, opening) if part]
    columns = [
        definition[each.start : each.end] for each in names if each.word not in CONSTRAINT_STARTS
    ]
    gaps = [definition[one.end : other.start].strip() for one, other in pairwise(tokens)]
    return " ".join([*columns, *filter(None, gaps)])


def rank_tables(tables: Sequence[tuple[str, str]], query: str) -> list[int]:
    """The places of those that have some word of the query, the best first.

    Each table is its name, and its columns and comments. A rare word counts for more.
    """
    search = parse_search(_spaced(query))
    fields = [(_Field(name), _Field(details)) for name, details in tables]
    scores = [0.0] * len(tables)

    for term in search.terms + search.hints:
        # The fewer other words a name has, the more the table is about this one.
        weights = [
            max(NAME_WEIGHT * name.match(term) * (1 + 1 / len(name.terms)), details.match(term))
            for name, details in fields
        ]
        rarity = math.log(1 + len(tables) / max(1, sum(map(bool, weights))))
        scores = [score + rarity * weight for score, weight in zip(scores, weights, strict=True)]
    return sorted((at for at, score in enumerate(scores) if score), key=lambda at: -scores[at])
