"""Change notices. They go through PostgreSQL, so every server on the database hears them."""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psycopg
from psycopg.sql import SQL, Identifier

from ...mcp import Stop
from .database import PostgresDatabase

RETRY_SECONDS = 0.5


class PostgresNotices:
    def __init__(self, database: PostgresDatabase) -> None:
        self._database = database
        self._watchers_by_topic: dict[str, list[Callable[[], None]]] = {}
        self._lock = threading.Lock()

    def start(self) -> None:
        with self._database.explaining_failure():
            connection = self._listen()
        threading.Thread(target=self._relay, args=[connection], daemon=True).start()

    def watch_record(self, entity_name: str, id: int, changed: Callable[[], None]) -> Stop:
        return self._watch(f"{entity_name} {id}", changed)

    def watch_list(self, entity_name: str, changed: Callable[[], None]) -> Stop:
        return self._watch(f"{entity_name} list", changed)

    def _watch(self, topic: str, changed: Callable[[], None]) -> Stop:
        with self._lock:
            watchers = self._watchers_by_topic.setdefault(topic, [])
            watchers.append(changed)

        def stop() -> None:
            with self._lock:
                if changed not in watchers:
                    return
                watchers.remove(changed)
                if not watchers:
                    del self._watchers_by_topic[topic]

        return stop

    def _report(self, topic: str) -> None:
        for changed in list(self._watchers_by_topic.get(topic, [])):
            changed()

    def _listen(self) -> psycopg.Connection:
        connection = self._database.connections.connect()
        [(schema,)] = connection.execute("SELECT coalesce(current_schema(), '')")
        connection.execute(SQL("LISTEN {}").format(Identifier(schema)))
        return connection

    def _listen_again(self) -> psycopg.Connection:
        while True:
            with suppress(psycopg.Error):
                return self._listen()
            time.sleep(RETRY_SECONDS)

    def _relay(self, connection: psycopg.Connection) -> None:
        while True:
            with suppress(psycopg.Error), connection:
                for notice in connection.notifies():
                    self._report(notice.payload)

            print("Lost the connection to PostgreSQL. Reconnecting.", file=sys.stderr)
            connection = self._listen_again()
            print("Reconnected to PostgreSQL.", file=sys.stderr)

            # Anything may have changed in the meantime.
            for topic in list(self._watchers_by_topic):
                self._report(topic)
