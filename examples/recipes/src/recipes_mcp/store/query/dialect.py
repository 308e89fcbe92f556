"""The parts of a query's SQL that are particular to SQLite. `stored` is the SQL for a value."""

import json
import re
from collections.abc import Sequence

from ..reads import Condition, word_conditions
from ..rows import search_table

OVERFLOW = re.compile("integer overflow")
"""How the database says that a sum is too large."""

MINUTE_SHIFT = 3_000_000_000
"""Added to the minutes since 1970, it gives ten digits in any year from 0000 to 9999."""


def in_text_order(stored: str) -> str:
    """SQLite compares text by code point already."""
    return stored


def instant_key(stored: str) -> str:
    """Digits that sort as the instants do: the minute in UTC, then the seconds less trailing zeros.

    SQLite's own parser drops microseconds, and knows neither leap seconds nor every offset.
    """
    is_utc = f"substr({stored}, -1) IN ('Z', 'z')"
    sign = f"(substr({stored}, -6, 1) || '1')"
    offset = f"{sign} * (substr({stored}, -5, 2) * 60 + substr({stored}, -2))"
    local_minute = f"strftime('%s', upper(substr({stored}, 1, 16))) / 60"
    minute = f"{local_minute} - iif({is_utc}, 0, {offset}) + {MINUTE_SHIFT}"
    seconds = f"substr({stored}, 18, length({stored}) - 17 - iif({is_utc}, 1, 6))"
    return f"(({minute}) || rtrim(replace({seconds}, '.', ''), '0'))"


def timestamp_key(stored: str) -> str:
    """The same key, found sooner, for `created_at` and `updated_at`. They are in UTC, to the ms."""
    minute = f"strftime('%s', substr({stored}, 1, 16)) / 60 + {MINUTE_SHIFT}"
    return f"(({minute}) || rtrim(substr({stored}, 18, 2) || substr({stored}, 21, 3), '0'))"


def timestamp_text(stored: str) -> str:
    return stored


def read_list(selected: str) -> list[str]:
    items: list[str] = json.loads(selected)
    return items


def list_is_empty(stored: str) -> str:
    return f"coalesce({stored}, '[]') = '[]'"


def list_has(stored: str) -> str:
    return f"EXISTS (SELECT 1 FROM json_each({stored}) member WHERE member.value = ?)"


def join_list_items(stored: str) -> str:
    """Gives a record a row for each distinct `item.value` of a list, or one where that is NULL."""
    distinct = f"SELECT json_group_array(DISTINCT member.value) FROM json_each({stored}) member"
    return f"LEFT JOIN json_each(({distinct})) item"


def holds_words(entity_name: str, words: Sequence[str]) -> list[Condition]:
    conditions = word_conditions(words)
    if not conditions:
        return []
    matches = f"""SELECT found.rowid FROM {search_table(entity_name)} found
        WHERE {" AND ".join(condition.sql for condition in conditions)}"""
    values = [value for condition in conditions for value in condition.values]
    return [Condition(f"record.id IN ({matches})", values)]
