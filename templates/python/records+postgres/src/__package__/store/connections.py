"""The connections to PostgreSQL. They are made when needed, and a broken one is dropped."""

import atexit
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from queue import Empty, LifoQueue
from typing import Any

import psycopg

from ..mcp import current_context
from .connection_settings import connection_settings
from .waiting import is_cancelled, taking_turn

LOCK_WAIT_SECONDS = 10
TURN_WAIT_SECONDS = 30

# Apart, so that writes that wait for a lock leave connections for reads.
READ_TURNS = threading.Semaphore(5)
WRITE_TURNS = threading.Semaphore(5)

_DEFAULTS: dict[str, Any] = {"connect_timeout": 10, "keepalives_idle": 10}

_idle: LifoQueue[psycopg.Connection] = LifoQueue()


def connect() -> psycopg.Connection:
    # Statements are never prepared, as the best plan for a filter depends on its value.
    connection = psycopg.connect(
        **(_DEFAULTS | connection_settings()), autocommit=True, prepare_threshold=None
    )
    connection.execute(f"SET lock_timeout = '{LOCK_WAIT_SECONDS}s'")
    return connection


@contextmanager
def borrow_connection(turns: threading.Semaphore) -> Iterator[psycopg.Connection]:
    """Cancelling the request ends the statement that the connection is running."""
    with taking_turn(turns, TURN_WAIT_SECONDS):
        connection = _idle_connection() or connect()
        context = current_context()
        try:
            with context.on_cancel(lambda: _cancel_soon(connection)) if context else nullcontext():
                yield connection
        finally:
            # A cancellation that is still on its way must not hit the next borrower.
            is_idle = connection.info.transaction_status == psycopg.pq.TransactionStatus.IDLE
            if is_idle and not is_cancelled():
                _idle.put(connection)
            else:
                connection.close()


def _idle_connection() -> psycopg.Connection | None:
    """One that still works, which none does after the database has restarted."""
    while True:
        try:
            connection = _idle.get_nowait()
        except Empty:
            return None
        try:
            connection.execute("")
            return connection
        except psycopg.OperationalError:
            connection.close()


def _cancel_soon(connection: psycopg.Connection) -> None:
    """In a thread, because it takes a connection of its own to the database."""

    def cancel() -> None:
        with suppress(psycopg.Error):
            connection.cancel_safe()

    threading.Thread(target=cancel, daemon=True).start()


@atexit.register
def _close_idle_connections() -> None:
    with suppress(Empty):
        while True:
            _idle.get_nowait().close()
