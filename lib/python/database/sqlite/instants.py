"""The SQL function instant(), with which saved queries compare times.

SQLite has no type for them, and as texts, 2030-01-31 09:30:00 comes before 2030-01-31T08:00:00Z.
"""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from ...mcp import Refusal

_TIME = re.compile(
    r"(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d(?::?\d\d)?)?)?", re.ASCII
)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def instant(value: object) -> int | None:
    """In milliseconds. A time without an offset is in UTC, as it is to SQLite's own functions."""
    if value is None or value == "":
        return None
    match = _TIME.fullmatch(value.upper()) if isinstance(value, str) else None
    if not match:
        raise ValueError("not a time")
    moment = datetime.fromisoformat(f"{match[1]}T{match[2] or '00:00'}{match[3] or 'Z'}")
    return (moment - _EPOCH) // timedelta(milliseconds=1)


@contextmanager
def offering_instant(database: sqlite3.Connection) -> Iterator[None]:
    """The driver drops the error of a function, so it is worded here."""
    database.create_function("instant", 1, instant, deterministic=True)
    try:
        yield
    except sqlite3.OperationalError as error:
        if str(error) != "user-defined function raised exception":
            raise
        raise Refusal(
            "A datetime is compared with a value that is not a time such as 2030-01-31 09:30:00. "
            "In the saved query, convert the argument to the column's form, as with "
            "unixepoch(:name)."
        ) from None
