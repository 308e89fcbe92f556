"""Starts the real server on scratch data and talks to it as a host would."""

import itertools
import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, Literal, TypeVar

from .samples import sample_answer
from .scratch import scratch_data

Json = dict[str, Any]
Era = Literal["legacy", "modern"]
OnQuestion = Callable[[str, Json], Mapping[str, object] | None]
Found = TypeVar("Found")

TIMEOUT = 30
ENTRY_POINT = Path(__file__).resolve().parent.parent / "server.py"
LOG_LENGTH = 4000
MAX_QUESTIONS = 32

CAPABILITIES: Json = {"elicitation": {}}
LEGACY_HANDSHAKE = {
    "protocolVersion": "2025-11-25",
    "capabilities": CAPABILITIES,
    "clientInfo": {"name": "test", "version": "1.0.0"},
}
MODERN_META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": CAPABILITIES,
}


class Refused(Exception):
    """A tool's refusal, with its text as the message."""


class RpcError(Exception):
    def __init__(self, error: Json) -> None:
        super().__init__(error["message"])
        self.code: int = error["code"]
        self.data: Any = error.get("data")


class Connection:
    """A server's process. What it says waits in `inbox` until it is taken."""

    def __init__(self, command: list[str], env: Mapping[str, str]) -> None:
        self.inbox: list[Json] = []
        self.noise: str | None = None
        """The first thing on its stdout that was not a JSON-RPC message."""
        self.ended: str | None = None
        """Why nothing more will arrive."""
        self.stderr = ""
        """The end of its log."""

        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, env=env, stdin=pipe, stdout=pipe, stderr=pipe)
        assert self.process.stdin
        self._input = self.process.stdin
        self._changed = threading.Condition()
        self._log_reader = _start_thread(self._read_log, self.process.stderr)
        _start_thread(self._read_output, self.process.stdout)

    def write(self, data: bytes) -> None:
        with suppress(OSError):  # The server has gone, and `ended` will say why.
            self._input.write(data)
            self._input.flush()

    def send(self, message: Json) -> None:
        self.write(f"{json.dumps({'jsonrpc': '2.0', **message})}\n".encode())

    def end_input(self) -> None:
        with suppress(OSError):
            self._input.close()

    def take(self, wanted: Callable[[Json], bool], timeout: float) -> Json | None:
        """The first message that is wanted, or None once the time is up or the server is gone."""

        def find() -> Json | None:
            for index, message in enumerate(self.inbox):
                if wanted(message):
                    return self.inbox.pop(index)
            return None

        return self.until(find, timeout)

    def until(self, find: Callable[[], Found | None], timeout: float) -> Found | None:
        """Tries `find` whenever the server says something, until it gives a value."""
        found = None

        def is_over() -> bool:
            nonlocal found
            found = find()
            return found is not None or self.ended is not None

        with self._changed:
            self._changed.wait_for(is_over, timeout)
        return found

    def kill(self) -> None:
        self.process.kill()
        self.until(lambda: self.ended, TIMEOUT)
        self.end_input()

    def _read_log(self, log: IO[bytes]) -> None:
        with log:
            for line in log:
                self.stderr = (self.stderr + line.decode(errors="replace"))[-LOG_LENGTH:]

    def _read_output(self, output: IO[bytes]) -> None:
        with output:
            for line in output:
                with self._changed:
                    self._receive(line.decode(errors="replace"))
                    self._changed.notify_all()

        code = self.process.wait()
        self._log_reader.join(1)
        with self._changed:
            self.ended = f"the server exited with code {code}. Its log:\n{self.stderr}"
            self._changed.notify_all()

    def _receive(self, line: str) -> None:
        with suppress(ValueError):
            message = json.loads(line)
            if isinstance(message, dict) and message.get("jsonrpc") == "2.0":
                self.inbox.append(message)
                return
        self.noise = self.noise or line


def _start_thread(read: Callable[[IO[bytes]], None], stream: IO[bytes] | None) -> threading.Thread:
    thread = threading.Thread(target=read, args=[stream], daemon=True)
    thread.start()
    return thread


def environment_with(env: Mapping[str, str]) -> dict[str, str]:
    """A test's server takes neither `.env` nor your own MCP_ variables, so never your real data."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("MCP_")}
    return {**inherited, "MCP_NO_ENV_FILES": "1", **env}


def spawn_server(env: Mapping[str, str], *args: str) -> Connection:
    """A server process with no handshake made."""
    return Connection([sys.executable, "-u", str(ENTRY_POINT), *args], environment_with(env))


class Client:
    def __init__(self, env: Mapping[str, str], era: Era = "legacy") -> None:
        self.env = env
        """Pass this to `start_server` for a second process, or a restart, on the same data."""
        self.connection = spawn_server(env)
        self.capabilities: Json = {}
        self.on_question: OnQuestion = lambda message, form: sample_answer(form)
        """Plays the person: gives an answer's fields, or None to decline. At first it accepts."""
        self._era = era
        self._ids = itertools.count(1)

    def open(self) -> None:
        if self._era == "modern":
            self.capabilities = self.request("server/discover")["capabilities"]
        else:
            self.capabilities = self.request("initialize", LEGACY_HANDSHAKE)["capabilities"]
            self.connection.send({"method": "notifications/initialized"})

    def request(self, method: str, params: Json | None = None) -> Json:
        """Gives the result, or raises RpcError. Several threads may ask at once."""
        params = dict(params or {})
        if self._era == "modern":
            params["_meta"] = MODERN_META | params.get("_meta", {})

        # A modern server returns its questions, and the client repeats the request with answers.
        for _ in range(MAX_QUESTIONS + 1):
            result = self._exchange(method, params)
            if result.get("resultType") != "input_required":
                return result
            questions = result.get("inputRequests", {})
            params["inputResponses"] = {key: self._answer(questions[key]) for key in questions}
            params["requestState"] = result.get("requestState")
        raise AssertionError(f"{method} still had questions after {MAX_QUESTIONS} answers.")

    def call(self, name: str, arguments: Mapping[str, object] | None = None) -> Any:
        """Gives a tool's structured result, or its text if it has none. Raises Refused."""
        result = self.request("tools/call", {"name": name, "arguments": arguments or {}})
        if result.get("isError"):
            raise Refused(text_of(result))
        return result.get("structuredContent", text_of(result))

    def notice(self, method: str) -> Json:
        """Gives the params of the next notification of this method that has not been taken yet."""
        notice = self._expect(method, lambda message: message.get("method") == method)
        return dict(notice.get("params", {}))

    def stop(self) -> None:
        """Closes the server's input and waits for it to exit."""
        self.connection.end_input()
        ended = self.connection.until(lambda: self.connection.ended, TIMEOUT)
        self.kill()
        if not ended:
            raise AssertionError("The server was still running after its input ended.")

    def kill(self) -> None:
        self.connection.kill()

    def _exchange(self, method: str, params: Json) -> Json:
        id = next(self._ids)
        self.connection.send({"id": id, "method": method, "params": params})

        def is_reply_or_question(message: Json) -> bool:
            if "method" in message:
                return bool(message["method"] == "elicitation/create")
            return message.get("id") == id

        # A legacy server sends its questions as requests, before its reply.
        while "method" in (message := self._expect(f"reply to {method}", is_reply_or_question)):
            self.connection.send({"id": message["id"], "result": self._answer(message)})
        if "error" in message:
            raise RpcError(message["error"])
        return dict(message["result"])

    def _answer(self, question: Json) -> Json:
        params = question["params"]
        content = self.on_question(params["message"], params["requestedSchema"])
        if content is None:
            return {"action": "decline"}
        return {"action": "accept", "content": dict(content)}

    def _expect(self, what: str, wanted: Callable[[Json], bool]) -> Json:
        message = self.connection.take(wanted, TIMEOUT)
        if message is not None:
            return message
        if self.connection.noise:
            raise AssertionError(f"No {what}, and stdout had other text: {self.connection.noise}")
        raise AssertionError(f"No {what}: {self.connection.ended or 'timed out'}")


def text_of(result: Json) -> str:
    return "\n".join(block["text"] for block in result["content"] if block["type"] == "text")


@contextmanager
def start_server(env: Mapping[str, str] | None = None, era: Era = "legacy") -> Iterator[Client]:
    """The server stops, and its scratch data is removed, when the block ends.

    `env` adds variables, such as a key that a tool needs, or another server's `env` to share its
    data.
    """
    with ExitStack() as stack:
        scratch = stack.enter_context(scratch_data())
        client = Client({**scratch, **(env or {})}, era)
        stack.callback(client.stop)
        client.open()
        yield client
