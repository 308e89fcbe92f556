"""The connections to SQLite: one that writes, and others that read and so never wait for it."""

import atexit
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from queue import Empty, LifoQueue
from typing import ParamSpec, TypeVar

from ..mcp import Refusal
from .file import LOCK_WAIT_SECONDS, LOG_PATH, connect, execute_when_unlocked, prepare_file
from .paths import DATA_PATH
from .waiting import ATTEMPT_SECONDS, LockTimeout, refuse_if_cancelled, taking_turn

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

PLACEHOLDER = "?"

_NOT_WRITTEN = " Nothing was written."
_PERHAPS_WRITTEN = " The write may have landed, so check before you repeat it."

_writer: sqlite3.Connection
_writer_turn = threading.Semaphore()
_idle_readers: LifoQueue[sqlite3.Connection] = LifoQueue()
_is_in_transaction = ContextVar("is_in_transaction", default=False)
_inodes: dict[Path, int] = {}


def open_database() -> None:
    global _writer
    try:
        prepare_file()
        _writer = connect(lock_wait_seconds=ATTEMPT_SECONDS)
        # This also opens the log, which then stays for as long as the connection does.
        execute_when_unlocked(_writer, "PRAGMA synchronous = FULL")
        _inodes.update({path: path.stat().st_ino for path in (DATA_PATH, LOG_PATH)})
    except (OSError, sqlite3.Error, LockTimeout) as error:
        fix = "It was left as it is. Set MCP_DATABASE to use another file."
        raise Refusal(f"Cannot use {DATA_PATH}: {error}. {fix}") from None
    atexit.register(_close_database)


def sql(text: str, *values: object) -> list[sqlite3.Row]:
    """Runs a statement in the transaction that is under way or, outside one, a query."""
    if _is_in_transaction.get():
        return _writer.execute(text, values).fetchall()
    with _explaining_failure(), _borrow_reader() as reader:
        return reader.execute(text, values).fetchall()


def atomic(work: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Makes each call one transaction, or a part of the one that is under way."""

    @wraps(work)
    def run(*args: Arguments.args, **named: Arguments.kwargs) -> Result:
        with transaction():
            return work(*args, **named)

    return run


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@contextmanager
def transaction() -> Iterator[None]:
    """Stores all that the block writes to any table or, if it raises, nothing.

    The write lock is taken first, so that what the block reads still holds when it writes.
    """
    if _is_in_transaction.get():
        yield
        return

    with _explaining_failure(_NOT_WRITTEN), taking_turn(_writer_turn, LOCK_WAIT_SECONDS):
        _check_files()
        execute_when_unlocked(_writer, "BEGIN IMMEDIATE")
        token = _is_in_transaction.set(True)
        try:
            yield
            refuse_if_cancelled()
            _commit()
        finally:
            _is_in_transaction.reset(token)
            _writer.rollback()


def _commit() -> None:
    try:
        _writer.commit()
    except sqlite3.OperationalError as error:
        # The log is whole by the time that it is flushed, so a crash could yet bring the write back.
        if error.sqlite_errorcode == sqlite3.SQLITE_IOERR_FSYNC:
            raise Refusal(f"Cannot use the store: {error}.{_PERHAPS_WRITTEN}") from None
        raise
    _check_files()


@contextmanager
def _borrow_reader() -> Iterator[sqlite3.Connection]:
    _check_files()
    try:
        reader = _idle_readers.get_nowait()
    except Empty:
        reader = connect()
    try:
        yield reader
    finally:
        _idle_readers.put(reader)


@contextmanager
def _explaining_failure(outcome: str = "") -> Iterator[None]:
    """A full disk or a damaged file is no bug in the tool, and the caller should know the cause."""
    try:
        yield
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
        raise
    except (sqlite3.DatabaseError, LockTimeout) as error:
        raise Refusal(f"Cannot use the store: {error}.{outcome}") from None


def _is_still_ours(path: Path) -> bool:
    try:
        return path.stat().st_ino == _inodes[path]
    except OSError:
        return False


def _check_files() -> None:
    """SQLite would go on writing to a file that no path names, and those writes would be lost."""
    if not _is_still_ours(DATA_PATH) or not _is_still_ours(LOG_PATH):
        reason = "its file was deleted or replaced, so this server must be restarted"
        raise sqlite3.OperationalError(reason)


def _close_database() -> None:
    """Moves the log into the store's file, so that this one file is the whole store."""
    with suppress(Empty):
        while True:
            _idle_readers.get_nowait().close()

    with suppress(LockTimeout, sqlite3.Error), taking_turn(_writer_turn, seconds=1):
        if _is_still_ours(LOG_PATH):
            _writer.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        _writer.close()
