"""What is particular to SQLite in a query."""

import json
import re

from ..query.dialect import MINUTE_SHIFT, Dialect


class SqliteDialect(Dialect):
    OVERFLOW = re.compile("integer overflow")

    def in_text_order(self, stored: str) -> str:
        """SQLite compares text by code point already."""
        return stored

    def instant_key(self, stored: str) -> str:
        """SQLite's own parser drops microseconds, leap seconds and some offsets."""
        is_utc = f"substr({stored}, -1) IN ('Z', 'z')"
        sign = f"(substr({stored}, -6, 1) || '1')"
        offset = f"{sign} * (substr({stored}, -5, 2) * 60 + substr({stored}, -2))"
        local_minute = f"strftime('%s', upper(substr({stored}, 1, 16))) / 60"
        minute = f"{local_minute} - iif({is_utc}, 0, {offset}) + {MINUTE_SHIFT}"
        seconds = f"substr({stored}, 18, length({stored}) - 17 - iif({is_utc}, 1, 6))"
        return f"(({minute}) || rtrim(replace({seconds}, '.', ''), '0'))"

    def timestamp_key(self, stored: str) -> str:
        """Quicker, since these are in UTC and to the millisecond."""
        minute = f"strftime('%s', substr({stored}, 1, 16)) / 60 + {MINUTE_SHIFT}"
        return f"(({minute}) || rtrim(substr({stored}, 18, 2) || substr({stored}, 21, 3), '0'))"

    def timestamp_text(self, stored: str) -> str:
        return stored

    def read_list(self, selected: str) -> list[str]:
        items: list[str] = json.loads(selected)
        return items

    def list_is_empty(self, stored: str) -> str:
        return f"coalesce({stored}, '[]') = '[]'"

    def list_has(self, stored: str) -> str:
        return f"EXISTS (SELECT 1 FROM json_each({stored}) member WHERE member.value = ?)"

    def join_list_items(self, stored: str) -> str:
        distinct = f"SELECT json_group_array(DISTINCT member.value) FROM json_each({stored}) member"
        return f"LEFT JOIN json_each(({distinct})) item"
