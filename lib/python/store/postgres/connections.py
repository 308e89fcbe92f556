"""The connections to PostgreSQL. They are made when needed, and a broken one is dropped."""

import atexit
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from typing import Any, TypeVar

import psycopg

from ...data.postgres.connection_settings import connection_settings
from ...mcp import current_context
from ..database import is_cancelled, taking_turn

Result = TypeVar("Result")

LOCK_WAIT_SECONDS = 10
TURN_WAIT_SECONDS = 30
TURNS = 5

_DEFAULTS: dict[str, Any] = {"connect_timeout": 10, "keepalives_idle": 10}


class Connections:
    def __init__(self, variable: str) -> None:
        self._variable = variable
        # Apart, so that writes that wait for a lock leave connections for reads.
        self.read_turns = threading.Semaphore(TURNS)
        self.write_turns = threading.Semaphore(TURNS)
        self._idle: list[psycopg.Connection] = []
        atexit.register(self.close)

    def connect(self) -> psycopg.Connection:
        settings = _DEFAULTS | connection_settings(self._variable)
        # Statements are never prepared, as the best plan for a filter depends on its value.
        connection = psycopg.connect(**settings, autocommit=True, prepare_threshold=None)
        connection.execute(f"SET lock_timeout = '{LOCK_WAIT_SECONDS}s'")
        return connection

    def close(self) -> None:
        while connection := self._take_idle():
            connection.close()

    @contextmanager
    def borrow(
        self, turns: threading.Semaphore, first_step: Callable[[psycopg.Connection], Result]
    ) -> Iterator[Result]:
        """Gives what the first step gives, which must be safe to repeat.

        No idle connection works once the database has restarted, and that step finds it out.
        """
        with taking_turn(turns, TURN_WAIT_SECONDS):
            while True:
                idle = self._take_idle()
                with ExitStack() as loan:
                    connection = loan.enter_context(self._lending(idle or self.connect()))
                    try:
                        result = first_step(connection)
                    except psycopg.OperationalError:
                        if idle and connection.broken:
                            continue
                        raise
                    yield result
                    return

    @contextmanager
    def _lending(self, connection: psycopg.Connection) -> Iterator[psycopg.Connection]:
        """Cancelling the request ends the statement that the connection is running."""
        context = current_context()
        try:
            with context.on_cancel(lambda: _cancel_soon(connection)) if context else nullcontext():
                yield connection
        finally:
            # A cancellation that is still on its way must not hit the next borrower.
            is_idle = connection.info.transaction_status == psycopg.pq.TransactionStatus.IDLE
            if is_idle and not is_cancelled():
                self._idle.append(connection)
            else:
                connection.close()

    def _take_idle(self) -> psycopg.Connection | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None


def _cancel_soon(connection: psycopg.Connection) -> None:
    """In a thread, because it takes a connection of its own to the database."""

    def cancel() -> None:
        with suppress(psycopg.Error):
            connection.cancel_safe()

    threading.Thread(target=cancel, daemon=True).start()
