"""What is particular to PostgreSQL in a query."""

import re

from ..query.dialect import FIRST_MINUTE, FIRST_MONDAY, LAST_MINUTE, MINUTE_SHIFT, Dialect

_DATE = "[0-9]{4}(-[0-9]{2}){2}"
_DATETIME = "^" + _DATE + "[Tt][0-9]{2}:[0-9]{2}:[0-9.]+([Zz]|[+-][0-9:]{5})$"
"""A field that was once a string may hold other text, which must not fail the query."""


def _shifted_date(text: str) -> str:
    """The date 400 years later, when the calendar repeats. PostgreSQL has no year 0000."""
    month_and_day = f"substr({text}, 6, 2)::int, substr({text}, 9, 2)::int"
    return f"make_date(substr({text}, 1, 4)::int + 400, {month_and_day})"


def _format_shifted(date: str, year: str, rest: str) -> str:
    own_year = f"to_char(to_char({date}, '{year}')::int - 400, 'FM0000')"
    return f"({own_year} || to_char({date}, '{rest}'))"


class PostgresDialect(Dialect):
    OVERFLOW = re.compile("bigint out of range|out of range: overflow")

    def in_text_order(self, stored: str) -> str:
        return f'({stored} COLLATE "C")'

    def folded(self, stored: str) -> str:
        bare = rf"regexp_replace(normalize({stored}, NFKD), E'[\u0300-\u036f]', '', 'g')"
        upper = f"""translate(upper({bare} COLLATE "und-x-icu") COLLATE "C", 'ØŁĐĦ', 'OLDH')"""
        folded = f"normalize(replace(replace({upper}, 'Æ', 'AE'), 'Œ', 'OE'), NFC)"
        is_ascii = f"length({stored}) = octet_length({stored})"
        return f"""CASE WHEN {is_ascii} THEN upper({stored} COLLATE "C") ELSE {folded} END"""

    def contains(self, whole: str, part: str) -> str:
        return f"strpos({whole}, {part}) > 0"

    def exactly(self, product: str) -> str:
        return product

    def utc_day(self, key: str) -> str:
        minute = f"substr({key}, 1, 10)::bigint - {MINUTE_SHIFT}"
        within = f"least(greatest({minute}, {FIRST_MINUTE}), {LAST_MINUTE})"
        date = f"(date '2370-01-01' + floor({within} / 1440.0)::int)"
        return f"CASE WHEN {key} NOTNULL THEN {_format_shifted(date, 'YYYY', '-MM-DD')} END"

    def iso_week(self, day: str) -> str:
        date = _shifted_date(f"greatest({day}, '{FIRST_MONDAY}')")
        week = _format_shifted(date, "IYYY", '"-W"IW')
        return f"CASE WHEN {day} ~ '^{_DATE}$' THEN {week} END"

    def instant_key(self, stored: str) -> str:
        """PostgreSQL's own parser knows neither the year 0000 nor every offset."""

        def digits(start: int, length: int) -> str:
            return f"substr({stored}, {start}, {length})::int"

        day = f"({_shifted_date(stored)} - date '2370-01-01')::bigint"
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
