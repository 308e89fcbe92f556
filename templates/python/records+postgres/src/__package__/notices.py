"""Change notices. They go through PostgreSQL, so every server on the database hears them."""

import sys
import threading
import time
from contextlib import suppress

import psycopg
from psycopg.sql import SQL, Identifier

from .database import OPTIONS, URL, pool, sql
from .mcp.types import Changed, Stop

RETRY_SECONDS = 0.5

_watchers: dict[object, tuple[str, Changed]] = {}


def announce(topic: str) -> None:
    """The notice goes out if and when the transaction commits. Each schema has its own channel."""
    sql("SELECT pg_notify(current_schema(), %s)", topic)


def watch(topic: str, changed: Changed) -> Stop:
    key = object()
    _watchers[key] = (topic, changed)

    def stop() -> None:
        _watchers.pop(key, None)

    return stop


def listen() -> None:
    threading.Thread(target=_relay, args=[_connect()], daemon=True).start()


def _connect() -> psycopg.Connection:
    connection = psycopg.connect(URL, **OPTIONS)
    [(schema,)] = connection.execute("SELECT current_schema()")
    if schema is None:
        connection.close()
        raise psycopg.DatabaseError("no schema in its search_path exists")
    connection.execute(SQL("LISTEN {}").format(Identifier(schema)))
    return connection


def _reconnect() -> psycopg.Connection:
    while True:
        with suppress(psycopg.Error):
            return _connect()
        time.sleep(RETRY_SECONDS)


def _relay(connection: psycopg.Connection) -> None:
    while True:
        with suppress(psycopg.Error), connection:
            for notice in connection.notifies():
                for topic, changed in _watchers.copy().values():
                    if topic == notice.payload:
                        changed()
        print("Lost the connection to PostgreSQL. Reconnecting.", file=sys.stderr)
        connection = _reconnect()
        pool.check()
        print("Reconnected to PostgreSQL.", file=sys.stderr)
        # Anything may have changed in the meantime.
        for _, changed in _watchers.copy().values():
            changed()
