"""Statements and transactions in PostgreSQL, and what the caller is told when they fail."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256

import psycopg
from psycopg.errors import DeadlockDetected, LockNotAvailable

from ...mcp import Refusal
from ..database import (
    NOT_WRITTEN,
    PERHAPS_WRITTEN,
    Database,
    Deadlock,
    LockTimeout,
    Row,
    refuse_if_cancelled,
)
from .connections import LOCK_WAIT_SECONDS, Connections

MAX_NAME_LENGTH = 63
SYSTEM_COLUMNS = {"cmin", "cmax", "ctid", "tableoid", "xmin", "xmax"}


class PostgresDatabase(Database):
    def __init__(self, variable: str) -> None:
        super().__init__()
        self.variable = variable
        self.connections = Connections(variable)

    def open(self, *, may_create: bool) -> None:
        """Only a migration makes anything, and that can be rolled back."""
        query = "SELECT current_schema(), current_setting('server_encoding')"
        [(schema, encoding)] = self.sql(query)
        if schema is None:
            raise self.cannot_use("no schema in its search_path exists")
        if encoding != "UTF8":
            raise self.cannot_use("its encoding must be UTF8")

    def close(self) -> None:
        self.connections.close()

    def stored_format(self) -> int:
        if not self.exists("_mcp_format"):
            return 0
        [(version,)] = self.sql("SELECT version FROM _mcp_format")
        return int(version)

    def cannot_use(self, cause: str, outcome: str = "") -> Refusal:
        return Refusal(f"Cannot use the database in {self.variable}: {cause}.{outcome}")

    def quote(self, name: str) -> str:
        """Steers clear of PostgreSQL's own names, and of the length at which it cuts them."""
        if name in SYSTEM_COLUMNS:
            name += "_"
        if len(name) > MAX_NAME_LENGTH:
            name = f"{name[: MAX_NAME_LENGTH - 9]}_{sha256(name.encode()).hexdigest()[:8]}"
        return super().quote(name)

    def exists(self, name: str) -> bool:
        """Whether there is a table or an index of that name."""
        # to_regclass would repeat an earlier "no" from its cache, after another server has made it.
        query = "SELECT 1 FROM pg_class WHERE relname = ? AND pg_table_is_visible(oid)"
        return bool(self.sql(query, self.quote(name).strip('"')))

    @contextmanager
    def explaining_failure(self, outcome: str = "") -> Iterator[None]:
        """An outage or a full disk is no bug in the tool, and the caller should know the cause."""
        try:
            yield
        except DeadlockDetected as error:
            raise Deadlock(str(self.cannot_use(_cause_of(error), outcome))) from None
        except (psycopg.Error, LockTimeout) as error:
            raise self.cannot_use(_cause_of(error), outcome) from None

    def _query(self, text: str, values: Sequence[object]) -> list[Row]:
        def run(connection: psycopg.Connection) -> list[Row]:
            return _Session(self, connection).run(text, values)

        connections = self.connections
        with self.explaining_failure(), connections.borrow(connections.read_turns, run) as rows:
            return rows

    @contextmanager
    def _begin(self, *, is_snapshot: bool) -> Iterator["_Session"]:
        def begin(connection: psycopg.Connection) -> psycopg.Connection:
            level = "REPEATABLE READ READ ONLY" if is_snapshot else "READ COMMITTED"
            connection.execute(f"BEGIN ISOLATION LEVEL {level}")
            return connection

        with (
            self.explaining_failure(NOT_WRITTEN),
            self.connections.borrow(self.connections.write_turns, begin) as connection,
        ):
            try:
                yield _Session(self, connection)
            finally:
                with suppress(psycopg.OperationalError):
                    connection.rollback()


class _Session:
    def __init__(self, database: PostgresDatabase, connection: psycopg.Connection) -> None:
        self._database = database
        self.connection = connection

    def run(self, text: str, values: Sequence[object]) -> list[Row]:
        refuse_if_cancelled()
        cursor = self.connection.execute(_for_driver(text) if values else text, values or None)
        return cursor.fetchall() if cursor.description else []

    def run_each(self, text: str, rows: Iterable[Sequence[object]]) -> None:
        refuse_if_cancelled()
        self.connection.cursor().executemany(_for_driver(text), rows)

    def commit(self) -> None:
        # After an error that was caught, PostgreSQL would roll back and report no failure.
        if self.connection.info.transaction_status == psycopg.pq.TransactionStatus.INERROR:
            raise self._database.cannot_use("a statement in the transaction failed", NOT_WRITTEN)
        try:
            self.connection.commit()
        except psycopg.Error as error:
            if self.connection.broken:
                raise self._database.cannot_use(_cause_of(error), PERHAPS_WRITTEN) from None
            raise


def _for_driver(text: str) -> str:
    return text.replace("?", "%s")


def _cause_of(error: Exception) -> str:
    if isinstance(error, LockNotAvailable):
        return str(LockTimeout(LOCK_WAIT_SECONDS))
    first_line = str(error).partition("\n")[0]
    return first_line.removesuffix(".")
