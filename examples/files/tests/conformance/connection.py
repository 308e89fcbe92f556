"""A client's end of the wire. What the server says waits here until it is taken."""

import json
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any, TypeVar

Json = dict[str, Any]
Found = TypeVar("Found")

LONGEST_LINE = 64 * 1024 * 1024


def parse_json(text: str | bytes) -> Any:
    def refuse(constant: str) -> None:
        raise ValueError(constant)

    try:
        return json.loads(text, parse_constant=refuse)
    except ValueError:
        return None


def show(value: object, length: int = 120) -> str:
    """A value as JSON, short enough for a message."""
    text = json.dumps(value, ensure_ascii=False)
    return f"{text[:length]}…" if len(text) > length else text


class Connection:
    def __init__(self, command: Sequence[str], env: Mapping[str, str]) -> None:
        self.inbox: list[Json] = []
        self.noise: str | None = None
        """The first thing the server said that was not a JSON-RPC message."""
        self.ended: str | None = None
        """Why nothing more will arrive."""
        self.stderr = ""
        """The end of the server's log."""
        self._changed = threading.Condition()
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, env=env, stdin=pipe, stdout=pipe, stderr=pipe)
        assert self.process.stdin
        self._input = self.process.stdin
        # A server that stops reading must fail a test, not hang it.
        self._writer = ThreadPoolExecutor(1)
        self._log = threading.Thread(target=self._read_log, args=[self.process.stderr], daemon=True)
        self._log.start()
        threading.Thread(target=self._read, args=[self.process.stdout], daemon=True).start()

    def write(self, data: bytes) -> None:
        self._writer.submit(self._input.write, data)
        self._writer.submit(self._input.flush)

    def send(self, message: Json) -> None:
        self.write(f"{json.dumps({'jsonrpc': '2.0', **message})}\n".encode())

    def end_input(self) -> None:
        self._writer.submit(self._input.close)

    def take(self, wanted: Callable[[Json], bool], timeout: float) -> Json | None:
        """The first message that is wanted, or None once the time is up or the server is gone."""

        def find() -> Json | None:
            found = (index for index, message in enumerate(self.inbox) if wanted(message))
            index = next(found, None)
            return None if index is None else self.inbox.pop(index)

        return self.until(find, timeout)

    def until(self, find: Callable[[], Found | None], timeout: float) -> Found | None:
        """Tries `find` whenever something happens, until it gives a value."""
        found = None

        def is_over() -> bool:
            nonlocal found
            found = find()
            return found is not None or self.ended is not None

        with self._changed:
            self._changed.wait_for(is_over, timeout)
        return found

    def log_text(self) -> str:
        """The server's own account, to follow a sentence about what went wrong."""
        return self.stderr.strip() and f". Its stderr:\n{self.stderr.strip()}"

    def kill(self) -> None:
        self.process.kill()
        self.until(lambda: self.ended, 5)
        with suppress(OSError):
            self._input.close()

    def _read_log(self, log: IO[bytes]) -> None:
        with log:
            for line in log:
                self.stderr = (self.stderr + line.decode(errors="replace"))[-4000:]

    def _read(self, output: IO[bytes]) -> None:
        with output:
            while line := output.readline(LONGEST_LINE):
                text = line.decode(errors="replace")
                message = parse_json(text)
                with self._changed:
                    if not text.endswith("\n"):
                        self.noise = self.noise or f"{text} (with no newline after it)"
                    elif isinstance(message, dict) and message.get("jsonrpc") == "2.0":
                        self.inbox.append(message)
                    elif self.noise is None:
                        self.noise = text.removesuffix("\n")
                    self._changed.notify_all()
        code = self.process.wait()
        self._log.join(1)
        with self._changed:
            self.ended = f"the server exited with code {code}{self.log_text()}"
            self._changed.notify_all()
