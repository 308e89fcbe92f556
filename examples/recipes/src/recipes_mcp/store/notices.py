"""Change notices. SQLite cannot tell us of another process's write, so one thread looks."""

import atexit
import sqlite3
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache

from ..mcp import Stop
from .database import quote, sql
from .file import connect

POLL_SECONDS = 0.2


@dataclass(eq=False)
class _Watcher:
    query: str
    values: Sequence[object]
    seen: list[sqlite3.Row]
    changed: Callable[[], None]


_watchers: set[_Watcher] = set()
_watchers_lock = threading.Lock()
_is_exiting = threading.Event()


def announce(entity_name: str, id: int, is_list_changed: bool) -> None:
    """Leaves a mark for the watchers of the list. Those of the record see its `updated_at`."""
    if is_list_changed:
        sql("UPDATE _entities SET list_version = list_version + 1 WHERE name = ?", entity_name)


def watch_record(entity_name: str, id: int, changed: Callable[[], None]) -> Stop:
    return _watch(f"SELECT updated_at FROM {quote(entity_name)} WHERE id = ?", [id], changed)


def watch_list(entity_name: str, changed: Callable[[], None]) -> Stop:
    return _watch("SELECT list_version FROM _entities WHERE name = ?", [entity_name], changed)


def _watch(query: str, values: Sequence[object], changed: Callable[[], None]) -> Stop:
    # Under the lock, so that no poll can fall between the first look and the watcher being known.
    with _watchers_lock:
        watcher = _Watcher(query, values, sql(query, *values), changed)
        _watchers.add(watcher)
        _start_polling()

    def stop() -> None:
        with _watchers_lock:
            _watchers.discard(watcher)

    return stop


@cache
def _start_polling() -> None:
    thread = threading.Thread(target=_poll, args=[connect()], daemon=True)
    thread.start()

    @atexit.register
    def stop_polling() -> None:
        _is_exiting.set()
        thread.join(timeout=1)


def _poll(connection: sqlite3.Connection) -> None:
    """While nothing is written, a look is one statement, however many watchers there are."""
    seen_version = None
    is_failing = False
    with closing(connection):
        while not _is_exiting.wait(POLL_SECONDS):
            try:
                [(version,)] = connection.execute("PRAGMA data_version")
                if version != seen_version:
                    _report_changes(connection)
                    seen_version = version
                is_failing = False
            except sqlite3.Error as error:
                if not is_failing:
                    print(f"Cannot look for changes in the store: {error}.", file=sys.stderr)
                is_failing = True


def _report_changes(connection: sqlite3.Connection) -> None:
    with _watchers_lock:
        watchers = list(_watchers)
    for watcher in watchers:
        rows = connection.execute(watcher.query, watcher.values).fetchall()
        if rows != watcher.seen:
            watcher.seen = rows
            watcher.changed()
