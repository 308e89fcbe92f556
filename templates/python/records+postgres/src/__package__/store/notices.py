"""Change notices. They go through PostgreSQL, so every server on the database hears them."""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psycopg
from psycopg.sql import SQL, Identifier

from ..mcp import Stop
from .connections import connect
from .database import explaining_failure, sql

RETRY_SECONDS = 0.5

_watchers_by_topic: dict[str, list[Callable[[], None]]] = {}
_watchers_lock = threading.Lock()


def announce(entity_name: str, id: int, is_list_changed: bool) -> None:
    """The notice goes out if and when the transaction commits. Each schema has its own channel."""
    notify = "SELECT pg_notify(current_schema(), %s)"
    sql(notify, f"{entity_name} {id}")
    if is_list_changed:
        sql(notify, f"{entity_name} list")


def watch_record(entity_name: str, id: int, changed: Callable[[], None]) -> Stop:
    return _watch(f"{entity_name} {id}", changed)


def watch_list(entity_name: str, changed: Callable[[], None]) -> Stop:
    return _watch(f"{entity_name} list", changed)


def start_listening() -> None:
    with explaining_failure():
        connection = _listen()
    threading.Thread(target=_relay, args=[connection], daemon=True).start()


def _watch(topic: str, changed: Callable[[], None]) -> Stop:
    with _watchers_lock:
        watchers = _watchers_by_topic.setdefault(topic, [])
        watchers.append(changed)

    def stop() -> None:
        with _watchers_lock:
            if changed not in watchers:
                return
            watchers.remove(changed)
            if not watchers:
                del _watchers_by_topic[topic]

    return stop


def _report(topic: str) -> None:
    for changed in list(_watchers_by_topic.get(topic, [])):
        changed()


def _listen() -> psycopg.Connection:
    connection = connect()
    [(schema,)] = connection.execute("SELECT coalesce(current_schema(), '')")
    connection.execute(SQL("LISTEN {}").format(Identifier(schema)))
    return connection


def _listen_again() -> psycopg.Connection:
    while True:
        with suppress(psycopg.Error):
            return _listen()
        time.sleep(RETRY_SECONDS)


def _relay(connection: psycopg.Connection) -> None:
    while True:
        with suppress(psycopg.Error), connection:
            for notice in connection.notifies():
                _report(notice.payload)

        print("Lost the connection to PostgreSQL. Reconnecting.", file=sys.stderr)
        connection = _listen_again()
        print("Reconnected to PostgreSQL.", file=sys.stderr)

        # Anything may have changed in the meantime.
        for topic in list(_watchers_by_topic):
            _report(topic)
