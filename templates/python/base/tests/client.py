"""Starts the real server on scratch data and talks to it as a host would."""

import itertools
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from .conformance.connection import Connection, Json
from .scratch import scratch_data

TIMEOUT = 30
ENTRY_POINT = Path(__file__).resolve().parent.parent / "server.py"


class Refused(Exception):
    """A tool's refusal, with its text as the message."""


class RpcError(Exception):
    def __init__(self, error: Json) -> None:
        super().__init__(error["message"])
        self.code: int = error["code"]
        self.data: Any = error.get("data")


def spawn_server(env: Mapping[str, str], *args: str) -> Connection:
    """A server process with no handshake made. It never sees the user's own data."""
    inherited = {k: v for k, v in os.environ.items() if k not in ("MCP_DATABASE", "MCP_ROOT")}
    return Connection(
        [sys.executable, "-u", str(ENTRY_POINT), *args],
        {**inherited, "MCP_NO_ENV_FILES": "1", **env},
    )


class Client:
    def __init__(self, env: Mapping[str, str]) -> None:
        self.env = env
        """Pass this to `start_server` for a second process, or a restart, on the same data."""
        self.connection = spawn_server(env)
        self._ids = itertools.count(1)

    def request(self, method: str, params: Json | None = None) -> Json:
        """Gives the result, or raises RpcError. Several threads may ask at once."""
        id = next(self._ids)
        self.connection.send({"id": id, "method": method, "params": params or {}})
        reply = self._take("id", id, f"reply to {method}")
        if "error" in reply:
            raise RpcError(reply["error"])
        return dict(reply["result"])

    def call(self, name: str, arguments: Mapping[str, object] | None = None) -> Json:
        """Gives a tool's structured content, or raises Refused."""
        result = self.request("tools/call", {"name": name, "arguments": arguments or {}})
        if result.get("isError"):
            raise Refused("\n".join(block["text"] for block in result["content"]))
        return dict(result["structuredContent"])

    def notice(self, method: str) -> Json:
        """Gives the params of the next notification of this method that has not been taken yet."""
        return dict(self._take("method", method, method).get("params", {}))

    def stop(self) -> None:
        """Closes the server's input and waits for it to exit."""
        self.connection.end_input()
        ended = self.connection.until(lambda: self.connection.ended, TIMEOUT)
        self.kill()
        if not ended:
            raise AssertionError("The server was still running after its input ended.")

    def kill(self) -> None:
        self.connection.kill()

    def _take(self, key: str, value: object, what: str) -> Json:
        message = self.connection.take(lambda message: message.get(key) == value, TIMEOUT)
        if message is None:
            raise AssertionError(f"No {what}: {self.connection.ended or 'timed out'}")
        return message


@contextmanager
def start_server(env: Mapping[str, str] | None = None) -> Iterator[Client]:
    """The server stops, and its scratch data is removed, when the block ends."""
    with ExitStack() as stack:
        client = Client(stack.enter_context(scratch_data()) if env is None else env)
        stack.callback(client.stop)
        info = {"name": "test", "version": "1.0.0"}
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": info}
        client.request("initialize", hello)
        client.connection.send({"method": "notifications/initialized"})
        yield client
