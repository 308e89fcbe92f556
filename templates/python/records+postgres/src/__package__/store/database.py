"""Statements and transactions in PostgreSQL, and what the caller is told when they fail."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import wraps
from hashlib import sha256
from typing import ParamSpec, TypeVar

import psycopg
from psycopg.errors import DeadlockDetected, LockNotAvailable
from psycopg.rows import TupleRow

from ..mcp import Refusal
from .connections import LOCK_WAIT_SECONDS, READ_TURNS, WRITE_TURNS, borrow_connection
from .waiting import LockTimeout, refuse_if_cancelled

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

PLACEHOLDER = "%s"
MAX_NAME_LENGTH = 63
SYSTEM_COLUMNS = {"cmin", "cmax", "ctid", "tableoid", "xmin", "xmax"}

_NOT_WRITTEN = " Nothing was written."
_PERHAPS_WRITTEN = " The write may have landed, so check before you repeat it."

_transaction_connection: ContextVar[psycopg.Connection | None] = ContextVar(
    "transaction_connection", default=None
)


def open_database() -> None:
    """Refuses a database that cannot hold a store."""
    [(schema, encoding)] = sql("SELECT current_schema(), current_setting('server_encoding')")
    if schema is None:
        raise cannot_use("no schema in its search_path exists")
    if encoding != "UTF8":
        raise cannot_use("its encoding must be UTF8")


def sql(text: str, *values: object) -> list[TupleRow]:
    """Runs a statement in the transaction that is under way or, outside one, a query."""
    if connection := _transaction_connection.get():
        return _execute(connection, text, values)
    with explaining_failure(), borrow_connection(READ_TURNS) as connection:
        return _execute(connection, text, values)


def atomic(work: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Makes each call one transaction, or a part of the one that is under way.

    The call runs again if PostgreSQL rolls it back to end a deadlock.
    """

    @wraps(work)
    def run(*args: Arguments.args, **named: Arguments.kwargs) -> Result:
        if _transaction_connection.get():
            return work(*args, **named)
        with explaining_failure(_NOT_WRITTEN):
            while True:
                with suppress(DeadlockDetected), _transaction():
                    return work(*args, **named)

    return run


@contextmanager
def transaction() -> Iterator[None]:
    """Stores all that the block writes to any table or, if it raises, nothing.

    Others may change a record that the block has only read. A deadlock is refused, because a block
    cannot run again as an `atomic` function can.
    """
    if _transaction_connection.get():
        yield
        return
    with explaining_failure(_NOT_WRITTEN), _transaction():
        yield


def quote(name: str) -> str:
    """Steers clear of PostgreSQL's own names, and of the length at which it cuts them."""
    if name in SYSTEM_COLUMNS:
        name += "_"
    if len(name) > MAX_NAME_LENGTH:
        name = f"{name[: MAX_NAME_LENGTH - 9]}_{sha256(name.encode()).hexdigest()[:8]}"
    return '"' + name.replace('"', '""') + '"'


def cannot_use(cause: str, outcome: str = "") -> Refusal:
    return Refusal(f"Cannot use the database in MCP_DATABASE: {cause}.{outcome}")


def _execute(
    connection: psycopg.Connection, text: str, values: tuple[object, ...]
) -> list[TupleRow]:
    refuse_if_cancelled()
    cursor = connection.execute(text, values or None)
    return cursor.fetchall() if cursor.description else []


@contextmanager
def _transaction() -> Iterator[None]:
    with borrow_connection(WRITE_TURNS) as connection:
        token = _transaction_connection.set(connection)
        try:
            connection.execute("BEGIN ISOLATION LEVEL READ COMMITTED")
            yield
            refuse_if_cancelled()
            _commit(connection)
        finally:
            _transaction_connection.reset(token)
            with suppress(psycopg.OperationalError):
                connection.rollback()


def _commit(connection: psycopg.Connection) -> None:
    # After an error that was caught, PostgreSQL would roll back and report no failure.
    if connection.info.transaction_status == psycopg.pq.TransactionStatus.INERROR:
        raise cannot_use("a statement in the transaction failed", _NOT_WRITTEN)
    try:
        connection.commit()
    except psycopg.Error as error:
        if connection.broken:
            raise cannot_use(_cause_of(error), _PERHAPS_WRITTEN) from None
        raise


@contextmanager
def explaining_failure(outcome: str = "") -> Iterator[None]:
    """An outage or a full disk is no bug in the tool, and the caller should know the cause."""
    try:
        yield
    except psycopg.IntegrityError:
        raise
    except LockTimeout as timeout:
        raise cannot_use(str(timeout), outcome) from None
    except psycopg.Error as error:
        raise cannot_use(_cause_of(error), outcome) from None


def _cause_of(error: psycopg.Error) -> str:
    if isinstance(error, LockNotAvailable):
        return str(LockTimeout(LOCK_WAIT_SECONDS))
    first_line = str(error).partition("\n")[0]
    return first_line.removesuffix(".")
