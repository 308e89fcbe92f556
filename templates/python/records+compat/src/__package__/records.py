"""Kept for your files that import it. New code imports from .store, where `abridge` is `shorten`."""

from .store.entity import Fields, Record, Stamps
from .store.ids import not_found
from .store.results import MAX_RESULT_LENGTH, to_page
from .store.results import shorten as abridge
from .store.search import fold_case as fold
from .store.search import words_of
from .store.table import Table

__all__ = [
    "MAX_RESULT_LENGTH",
    "Fields",
    "Record",
    "Stamps",
    "Table",
    "abridge",
    "fold",
    "not_found",
    "to_page",
    "words_of",
]
