"""Gives each statement a new connection, so that no setting, lock or outage outlasts a call.

This uses psycopg's libpq layer, since a cursor would turn dates and JSON into Python objects, and
cannot stream a statement that may return no rows.
"""

import json
import selectors
from collections.abc import Iterator
from contextlib import closing, contextmanager
from threading import Event
from typing import Any, Literal

import psycopg
from psycopg.pq import DiagnosticField, ExecStatus
from psycopg.pq.abc import PGresult

from ...data.postgres.connection_settings import address_of, connection_settings
from ...mcp import Refusal
from ..limits import wait_limit
from ..rows import Statement, Value, refused_by_database

POLL_SECONDS = 0.05
_LOST = "The connection to PostgreSQL was lost."
_STOPPED = "The statement was stopped."

# The errors whose DETAIL is a whole row, secrets included: NOT NULL, CHECK, and a view's CHECK.
_QUOTES_A_ROW = ("23502", "23514", "44000")


def _settings_for(seconds: int) -> str:
    """The last two stop a statement even if this process is killed. Not every server has the last."""
    return f"""
        SET LOCAL standard_conforming_strings = on;
        SET LOCAL DateStyle = ISO;
        SET LOCAL bytea_output = hex;
        SET LOCAL extra_float_digits = 3;
        SET LOCAL lock_timeout = {round(wait_limit(seconds) * 1000)};
        SET LOCAL statement_timeout = '{seconds + 1}s';
        DO $$ BEGIN SET LOCAL client_connection_check_interval = 250;
        EXCEPTION WHEN OTHERS THEN END $$"""


def decode(raw: bytes | None) -> str:
    return (raw or b"").decode(errors="replace")


def _encode(value: Value) -> bytes | None:
    """All but blobs go as text of no type, which PostgreSQL reads as the statement needs it."""
    if value is None or isinstance(value, bytes):
        return value
    text = value if isinstance(value, str) else str(value).lower()
    return text.encode()


def _to_refusal(result: PGresult) -> Refusal:
    message = decode(result.error_field(DiagnosticField.MESSAGE_PRIMARY))
    code = decode(result.error_field(DiagnosticField.SQLSTATE))
    if not message or not code:
        return Refusal(_LOST)

    lines = [message]
    detail = decode(result.error_field(DiagnosticField.MESSAGE_DETAIL))
    if detail and code not in _QUOTES_A_ROW:
        lines.append(f"DETAIL: {detail}")
    if hint := decode(result.error_field(DiagnosticField.MESSAGE_HINT)):
        lines.append(f"HINT: {hint}")
    return refused_by_database(*lines)


def _connect(variable: str, seconds: int) -> psycopg.Connection:
    settings = connection_settings(variable)
    settings["connect_timeout"] = max(1, int(wait_limit(seconds)))
    try:
        return psycopg.connect(**settings)
    except psycopg.Error as error:
        # libpq names the address again before the cause, and adds advice in further lines.
        cause = str(error).partition("\n")[0].rpartition("failed: ")[2]
        raise Refusal(
            f"Cannot connect to PostgreSQL at {address_of(settings)}: {cause}\n"
            f"Check that it runs, and the URL in {variable}."
        ) from None


class Session:
    """It blocks, so it belongs in a thread. Setting `stop` ends what it does."""

    def __init__(self, connection: psycopg.Connection, seconds: int, stop: Event) -> None:
        self._connection = connection
        self._wire = connection.pgconn
        self._wire.nonblocking = False
        self._seconds = seconds
        self._stop = stop
        self.error_code = ""
        """The SQLSTATE of the last error."""

    def run_script(self, script: str) -> None:
        self._refuse_if_stopped()
        self._wire.send_query(script.encode())
        list(self._receive())

    def stream(self, statement: Statement) -> Iterator[PGresult]:
        """Yields a result for each row, and then a last one."""
        self._refuse_if_stopped()
        values = [_encode(value) for value in statement.params]
        formats = [isinstance(value, bytes) for value in statement.params]
        # In the extended protocol, PostgreSQL itself refuses a second statement.
        self._wire.send_query_params(statement.sql.encode(), values, param_formats=formats)
        self._wire.set_single_row_mode()
        return self._receive()

    def read_records(self, sql: str, *params: Value) -> list[dict[str, Any]]:
        """All rows of a query of this package's own."""
        results = self.stream(Statement(f"SELECT to_json(found) FROM ({sql}) AS found", params))
        return [json.loads(decode(each.get_value(0, 0))) for each in results if each.ntuples]

    def _refuse_if_stopped(self) -> None:
        if self._stop.is_set():
            raise Refusal(_STOPPED)

    def _receive(self) -> Iterator[PGresult]:
        with selectors.DefaultSelector() as selector:
            selector.register(self._wire.socket, selectors.EVENT_READ)
            while not self._stop.is_set():
                if self._wire.is_busy():
                    selector.select(POLL_SECONDS)
                    self._wire.consume_input()
                    continue

                result = self._wire.get_result()
                if result is None:
                    return
                if result.status == ExecStatus.FATAL_ERROR:
                    self.error_code = decode(result.error_field(DiagnosticField.SQLSTATE))
                    raise _to_refusal(result)
                yield result

        # Closing the connection is not enough for every server.
        self._connection.cancel_safe(timeout=self._seconds)
        raise Refusal(_STOPPED)


@contextmanager
def transaction(
    variable: str, begin: Literal["BEGIN", "BEGIN READ ONLY"], seconds: int, stop: Event
) -> Iterator[Session]:
    """Whatever the block does not commit is rolled back."""
    with closing(_connect(variable, seconds)) as connection:
        try:
            session = Session(connection, seconds, stop)
            session.run_script(f"{begin}; {_settings_for(seconds)}")
            yield session
        except psycopg.OperationalError:
            raise Refusal(_LOST) from None
