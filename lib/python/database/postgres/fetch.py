"""Takes a statement's rows one at a time, so that a huge result is never held."""

from collections.abc import Callable
from typing import Literal

from psycopg.postgres import types
from psycopg.pq.abc import PGresult

from ...mcp import Refusal
from ..engine import Job
from ..limits import MEMORY_LIMIT_MIB
from ..rows import Column, RowCollector, Rows, Value
from .session import Session, decode

# Every other type stays as PostgreSQL writes it, which keeps decimals, dates and JSON exact.
_PARSERS: dict[int, Callable[[str], Value]] = {
    types["bool"].oid: lambda text: text == "t",
    types["bytea"].oid: lambda text: bytes.fromhex(text[2:]),
    **{types[name].oid: int for name in ("int2", "int4", "int8")},
    **{types[name].oid: float for name in ("float4", "float8")},
}
_NUMBERS_AND_TIMES = [
    types[name].oid for name in ("numeric", "money", "date", "timestamp", "timestamptz", "interval")
]


def _columns_of(result: PGresult) -> list[Column]:
    return [
        Column(decode(result.fname(column)), result.ftype(column) in _NUMBERS_AND_TIMES)
        for column in range(result.nfields)
    ]


def _row_of(result: PGresult) -> list[Value]:
    row: list[Value] = []
    size = 0
    for column in range(result.nfields):
        raw = result.get_value(0, column)
        size += len(raw or b"")
        if size > MEMORY_LIMIT_MIB * 1024 * 1024:
            raise Refusal(
                f"A row is too large to fetch: the memory limit is {MEMORY_LIMIT_MIB} MiB. "
                "Read a long value in parts with substr()."
            )
        parse = _PARSERS.get(result.ftype(column), str)
        row.append(None if raw is None else parse(decode(raw)))
    return row


def fetch_rows(session: Session, job: Job, until: Literal["full", "end"]) -> tuple[Rows, PGresult]:
    """With the last result, which at the end says what the statement did."""
    collector = None
    for result in session.stream(job.statement):
        collector = collector or RowCollector(_columns_of(result), job.window)
        if result.ntuples:
            collector.add(_row_of(result))
        if collector.is_full and until == "full":
            break
    assert collector
    return collector.finish(), result
