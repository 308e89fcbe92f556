"""Splits text into stems, so that "closing milestones" and "closeMilestone" are the same words.

The search index was made with these rules, so a change here would leave words unfound.
"""

import re
import unicodedata

ENDINGS = [
    [
        (r"(..)ie[sd]$", r"\1y"),
        (r"(ss|us)es$", r"\1"),
        (r"(.[^su])s$", r"\1"),
    ],
    [
        (r"(..[^e])ed$", r"\1"),
        (r"(...)ing$", r"\1"),
        (r"(...[st])ion$", r"\1"),
    ],
    [
        (r"(..)e$", r"\1"),
        (r"(.[a-z])([bdglmnprt])\2$", r"\1\2"),
    ],
]
"""The first rule that applies in each group is used."""


def _stem_of(word: str) -> str:
    stem = word
    for group in ENDINGS:
        for ending, replacement in group:
            stem, count = re.subn(ending, replacement, stem)
            if count:
                break
    return stem


def _words_of(text: str) -> list[str]:
    spaced = re.sub(r"([a-z])([A-Z][a-z])", r"\1 \2", text)
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", spaced))
    return re.findall(r"[^\W_]+", unaccented.lower())


def stems_of(text: str) -> list[str]:
    return list(dict.fromkeys(_stem_of(word) for word in _words_of(text)))
