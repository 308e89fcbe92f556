"""Opens the SQLite file, after making sure that it is ours."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from .mcp.types import Refusal
from .paths import DATA_PATH

APPLICATION_ID = 0x4D435053  # "MCPS"
FORMAT = 1
LOCK_WAIT_SECONDS = 60

_thread = threading.local()
# SQLite would make this process's writers poll for their turn.
_writing = threading.Lock()


def _connection() -> sqlite3.Connection:
    """Each thread has its own, so that reading never waits for a write."""
    connection: sqlite3.Connection | None = getattr(_thread, "connection", None)
    if connection is None:
        connection = sqlite3.connect(DATA_PATH, timeout=LOCK_WAIT_SECONDS, isolation_level=None)
        connection.row_factory = sqlite3.Row
        connection.execute("PRAGMA synchronous = FULL")
        _thread.connection = connection
    return connection


def sql(text: str, *values: object) -> list[sqlite3.Row]:
    return _connection().execute(text, values).fetchall()


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@contextmanager
def transaction() -> Iterator[None]:
    """Takes the write lock first, so that what the block reads still holds when it writes."""
    with _writing, _connection():
        sql("BEGIN IMMEDIATE")
        yield


def _is_empty() -> bool:
    [(application_id, version, objects)] = sql("""SELECT *, (SELECT count(*) FROM sqlite_master)
        FROM pragma_application_id, pragma_user_version""")
    if application_id == 0 and objects == 0:
        return True
    if application_id != APPLICATION_ID:
        raise sqlite3.DatabaseError("it is another program's database")
    if version != FORMAT:
        raise sqlite3.DatabaseError("a newer version of this server wrote it")
    return False


def _initialize() -> None:
    sql(f"PRAGMA application_id = {APPLICATION_ID}")
    sql(f"PRAGMA user_version = {FORMAT}")
    sql("""CREATE TABLE _entities (
        name TEXT PRIMARY KEY, layout TEXT NOT NULL, list_version INTEGER DEFAULT 0)""")
    sql("""CREATE TABLE _list_items (
        entity TEXT, field TEXT, value TEXT, id INTEGER, PRIMARY KEY (entity, field, value, id)
        ) WITHOUT ROWID""")
    sql("CREATE INDEX _list_items_by_record ON _list_items (entity, id)")


def _use_write_ahead_log() -> None:
    """SQLite does not wait for the lock that this needs, so servers that start together retry."""
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            sql("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if "locked" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def open_database() -> None:
    try:
        # SQLite takes a file of one byte for an empty one.
        if DATA_PATH.exists() and DATA_PATH.stat().st_size == 1:
            raise sqlite3.DatabaseError("not a database")
        DATA_PATH.parent.mkdir(parents=True, exist_ok=True)
        if _is_empty():
            with transaction():
                if _is_empty():
                    _initialize()
        _use_write_ahead_log()
    except (OSError, sqlite3.Error) as error:
        fix = "It was left as it is. Set MCP_DATABASE to use another file."
        raise Refusal(f"Cannot use {DATA_PATH}: {error}. {fix}") from None
