"""What is particular to PostgreSQL in a query."""

import re

from ..query.dialect import MINUTE_SHIFT, Dialect

_DATETIME = "^[0-9]{4}(-[0-9]{2}){2}[Tt][0-9]{2}:[0-9]{2}:[0-9.]+([Zz]|[+-][0-9:]{5})$"
"""A field that was once a string may hold other text, which must not fail the query."""


class PostgresDialect(Dialect):
    OVERFLOW = re.compile("bigint out of range|out of range: overflow")

    def in_text_order(self, stored: str) -> str:
        return f'({stored} COLLATE "C")'

    def instant_key(self, stored: str) -> str:
        """PostgreSQL's own parser knows neither the year 0000 nor every offset."""

        def digits(start: int, length: int) -> str:
            return f"substr({stored}, {start}, {length})::int"

        # The calendar repeats after 400 years.
        date = f"make_date({digits(1, 4)} + 400, {digits(6, 2)}, {digits(9, 2)})"
        day = f"({date} - date '2370-01-01')::bigint"
        zone = f"CASE WHEN right({stored}, 1) IN ('Z', 'z') THEN '0' ELSE right({stored}, 6) END"
        offset = f"date_part('epoch', ({zone})::interval)::int / 60"
        minute = f"{day} * 1440 + {digits(12, 2)} * 60 + {digits(15, 2)} - {offset}"
        seconds = f"left(substr({stored}, 18), -length({zone}))"
        key = f"({minute} + {MINUTE_SHIFT}) || rtrim(replace({seconds}, '.', ''), '0')"
        return f"CASE WHEN {stored} ~ '{_DATETIME}' THEN {key} END"

    def timestamp_key(self, stored: str) -> str:
        minute = f"floor(date_part('epoch', {stored}) / 60)::bigint"
        return f"(({minute} + {MINUTE_SHIFT}) || rtrim(to_char({stored}, 'SSMS'), '0'))"

    def timestamp_text(self, stored: str) -> str:
        return f"""to_char({stored} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')"""

    def read_list(self, selected: list[str]) -> list[str]:
        return selected

    def list_is_empty(self, stored: str) -> str:
        return f"coalesce(cardinality({stored}), 0) = 0"

    def list_has(self, stored: str) -> str:
        return f"? = ANY({stored})"

    def join_list_items(self, stored: str) -> str:
        return f"LEFT JOIN LATERAL (SELECT DISTINCT unnest({stored}) AS value) item ON true"
