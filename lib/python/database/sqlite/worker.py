"""Answers the requests of engine.py. Each statement gets a new connection, so none inherits a setting."""

import os
import pickle
import signal
import sqlite3
import sys
import threading
from contextlib import closing
from pathlib import Path
from queue import SimpleQueue
from urllib.parse import quote

from ...mcp import Refusal
from ..engine import Rules
from ..limits import MEMORY_LIMIT_MIB, wait_limit
from ..rows import refused_by_database
from .hiding import Hiding
from .requests import Failure, FindHidden, Read, Request, Write
from .statements import run_change, run_query

MEMORY_LIMIT_BYTES = MEMORY_LIMIT_MIB * 1024 * 1024

_requests: SimpleQueue[Request] = SimpleQueue()


def _send(reply: object) -> None:
    pickle.dump(reply, sys.stdout.buffer)
    sys.stdout.buffer.flush()


def _connect(file: Path, rules: Rules, mode: str) -> sqlite3.Connection:
    uri = f"file:{quote(os.fsencode(file), safe='')}?mode={mode}"
    database = sqlite3.connect(
        uri, timeout=wait_limit(rules.seconds), uri=True, isolation_level=None
    )
    database.text_factory = lambda text: text.decode(errors="replace")
    # Some builds of SQLite ignore the first, and then the second at least limits each value.
    database.execute(f"PRAGMA hard_heap_limit = {MEMORY_LIMIT_BYTES}")
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MEMORY_LIMIT_BYTES)
    return database


def _connect_to_read(file: Path, rules: Rules) -> sqlite3.Connection:
    # A change that was killed leaves a journal, which only a writable connection can roll back.
    if rules.access != "read" and Path(f"{file.resolve()}-journal").exists():
        with closing(_connect(file, rules, "rw")) as database:
            database.execute("PRAGMA schema_version")

    database = _connect(file, rules, "ro")
    # The guards and the statement must see the same schema.
    if rules.hide:
        database.execute("BEGIN")
    return database


def _perform(request: Request) -> object:
    match request:
        case Read(file, job):
            with closing(_connect_to_read(file, job.rules)) as database:
                return run_query(database, job)
        case FindHidden(file, rules):
            with closing(_connect_to_read(file, rules)) as database:
                return Hiding(database, rules.hide).find_hidden()
        case Write(file, job):
            with closing(_connect(file, job.rules, "rw")) as database:
                database.executescript("PRAGMA foreign_keys = ON; BEGIN IMMEDIATE")
                _send(run_change(database, job))
                # The server now sends Commit, or else kills this process.
                _requests.get()
                database.commit()
    return None


def _failure_of(error: Exception) -> Failure:
    if isinstance(error, Refusal):
        return Failure(str(error))

    # The higher bits give details.
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if isinstance(error, MemoryError) or code == sqlite3.SQLITE_TOOBIG:
        limit = f"the memory limit of {MEMORY_LIMIT_MIB} MiB"
        return Failure(f"The statement was stopped at {limit}. Narrow it.")
    message = str(refused_by_database(str(error)))
    return Failure(message, is_uncertain=code == sqlite3.SQLITE_IOERR)


def _receive_requests() -> None:
    """Our stdin closes however the server ends. This thread notices that even mid-query."""
    try:
        while True:
            _requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def serve() -> None:
    # Ctrl-C and service managers signal us too, while the server still finishes its calls.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=_receive_requests).start()
    # This byte tells the server that we are ready.
    sys.stdout.buffer.write(b"\n")
    sys.stdout.buffer.flush()

    while True:
        request = _requests.get()
        try:
            _send(_perform(request))
        except Exception as error:
            _send(_failure_of(error))
