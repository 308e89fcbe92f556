"""The connections to PostgreSQL. A broken one is dropped, and the pool makes a new one."""

import atexit
import os
import re
from collections.abc import Callable
from contextlib import nullcontext, suppress
from contextvars import ContextVar
from functools import wraps
from hashlib import sha256
from typing import Any, ParamSpec, TypeVar

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import TupleRow
from psycopg_pool import ConnectionPool

from .mcp.types import Refusal

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

MAX_NAME_LENGTH = 63
SYSTEM_COLUMNS = {"cmin", "cmax", "ctid", "tableoid", "xmin", "xmax"}

URL = os.environ.get("MCP_DATABASE", "").strip()
OPTIONS: dict[str, Any] = {
    "autocommit": True,
    "client_encoding": "utf8",
    "connect_timeout": 10,
    "keepalives_idle": 10,
    # The best plan for a filter depends on its value.
    "prepare_threshold": None,
}

pool = ConnectionPool(
    URL,
    kwargs=OPTIONS,
    min_size=1,
    max_size=10,
    check=ConnectionPool.check_connection,
    # Its pauses between attempts double until it gives up and starts afresh.
    reconnect_timeout=2,
    open=False,
)
_in_transaction: ContextVar[psycopg.Connection | None] = ContextVar("connection", default=None)


def _is_well_formed(url: str) -> bool:
    """Otherwise part of the password may be taken for a host or a port, and show in errors."""
    if re.fullmatch(r"postgres(ql)?://([^@/?#]*@)?[^@]*", url):
        with suppress(psycopg.ProgrammingError, UnicodeError):
            return bool(re.fullmatch(r"[\d,]*", str(conninfo_to_dict(url).get("port", ""))))
    return False


def open_database() -> None:
    if not _is_well_formed(URL):
        raise Refusal(
            "Set MCP_DATABASE to a URL such as postgresql://USER:PASSWORD@HOST/DATABASE. "
            "Percent-encode any @ / ? # or % in the password."
        )
    # The pool would keep trying in silence.
    psycopg.connect(URL, **OPTIONS).close()
    pool.open(wait=True)
    atexit.register(pool.close)


def sql(text: str, *values: object) -> list[TupleRow]:
    current = _in_transaction.get()
    with nullcontext(current) if current else pool.connection() as connection:
        cursor = connection.execute(text, values or None)
        return cursor.fetchall() if cursor.description else []


def atomic(work: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Makes each call one transaction, which runs again if it is rolled back to end a deadlock."""

    @wraps(work)
    def run(*args: Arguments.args, **named: Arguments.kwargs) -> Result:
        while True:
            with suppress(psycopg.errors.DeadlockDetected), pool.connection() as connection:
                connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
                token = _in_transaction.set(connection)
                try:
                    with connection.transaction():
                        return work(*args, **named)
                finally:
                    _in_transaction.reset(token)

    return run


def quote(name: str) -> str:
    """Steers clear of PostgreSQL's own names, and of the length at which it cuts them."""
    if name in SYSTEM_COLUMNS:
        name += "_"
    if len(name) > MAX_NAME_LENGTH:
        name = f"{name[: MAX_NAME_LENGTH - 9]}_{sha256(name.encode()).hexdigest()[:8]}"
    return '"' + name.replace('"', '""') + '"'
