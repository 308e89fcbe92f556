"""One JSON message a line on stdin and stdout."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, BinaryIO, NamedTuple

from .calls import keep_writes_in_order
from .json_values import SPACES, from_json, to_json
from .protocol import (
    INTERNAL_ERROR,
    INVALID_REQUEST,
    PARSE_ERROR,
    Id,
    Message,
    Params,
    RpcError,
    cancelled_id,
    check_version,
    id_of,
    is_response,
    to_message,
)
from .shutdown import exit_within

Receive = Callable[[Message], None]
ReceiveResponse = Callable[[Params], None]

MAX_LINE_BYTES = 8 * 1024 * 1024
MAX_LINES_AHEAD = 16
"""Input pauses at this many lines that are read but not taken, as when output is full."""
GRACE_SECONDS = 1.5
"""At end of input, the calls in flight are cancelled once none has finished for this long."""
STOP_SECONDS = 3
"""After a signal, the process ends within this time, even if nobody reads its output."""

_END_OF_INPUT = b""


class Streams(NamedTuple):
    input: BinaryIO
    output: BinaryIO


@cache
def claim_streams() -> Streams:
    """Takes stdin and stdout for the protocol. From now on, all other output goes to stderr.

    The descriptors themselves are replaced, so this holds for child processes too.
    """
    streams = Streams(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return streams


class Stdio:
    """The connection to the client. Create it in the event loop."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._streams = claim_streams()
        self._lines: asyncio.Queue[bytes] = asyncio.Queue()
        self._room_for_lines = threading.Semaphore(MAX_LINES_AHEAD)
        self._writing = threading.Lock()
        self._unanswered: set[Id] = set()
        self._answered = asyncio.Event()
        self._open_questions: set[Id] = set()
        """The server's own requests to a legacy client."""
        self._receive_response: ReceiveResponse = lambda response: None
        self._has_input_ended = False
        self._is_stopping = False

    def send(self, message: Params) -> None:
        """Any thread may send a notification. All else comes from the event loop.

        While output is full this blocks, and so no more requests are taken.
        """
        # A lone surrogate has no UTF-8 form, and its backslash form is JSON's own.
        line = f"{to_json({'jsonrpc': '2.0', **message})}\n".encode(errors="backslashreplace")
        with self._writing:
            self._write(line)

        if message.get("method") == "notifications/cancelled":
            self._open_questions.discard(message["params"]["requestId"])
        elif "method" in message and "id" in message:
            self._open_questions.add(message["id"])
            if self._has_input_ended:
                self._loop.call_soon(self._fail_open_questions)
        elif message.get("id") in self._unanswered:
            self._unanswered.remove(message["id"])
            self._answered.set()

    async def serve(self, receive: Receive, receive_response: ReceiveResponse) -> None:
        """Feeds `receive` until input ends or a signal comes, and sees every request answered.

        The caller then has a moment to end subscriptions and cancel what still runs.
        """
        self._receive_response = receive_response
        keep_writes_in_order()
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda number, frame: self._stop())
        # A thread, because asyncio cannot read from a file, or from every pipe on Windows.
        threading.Thread(target=self._read_lines, daemon=True).start()

        while (line := await self._lines.get()) != _END_OF_INPUT:
            self._room_for_lines.release()
            self._take_line(line, receive)

        self._has_input_ended = True
        self._fail_open_questions()
        await self._finish_calls()
        exit_within()

    def _take_line(self, line: bytes, receive: Receive) -> None:
        value = None
        try:
            value = _parse(line)
            if is_response(value):
                self._take_response(value)
                return
            message = to_message(value)
            check_version(message.params)
        except RpcError as error:
            # A notification gets no answer, not even if its params are wrong.
            if id_of(value) is not None or error.code in (PARSE_ERROR, INVALID_REQUEST):
                self.send(error.response(id_of(value)))
            return

        if message.id is not None and message.method != "subscriptions/listen":
            self._unanswered.add(message.id)
        self._unanswered.discard(cancelled_id(message))
        receive(message)

    def _take_response(self, response: Params) -> None:
        """Passes on a result or an error that is well formed, so that no call waits for ever."""
        id = id_of(response)
        if id is None or id not in self._open_questions:
            return
        self._open_questions.remove(id)

        match response:
            case {"result": dict(result)}:
                self._receive_response({"id": id, "result": result})
            case {"error": {"code": int(code), "message": str(message)}}:
                self._receive_response(RpcError(code, message).response(id))
            case _:
                malformed = RpcError(INVALID_REQUEST, "The client's response is malformed")
                self._receive_response(malformed.response(id))

    def _fail_open_questions(self) -> None:
        too_late = RpcError(INTERNAL_ERROR, "The server stopped before the answer came")
        for id in list(self._open_questions):
            self._take_response(too_late.response(id))

    async def _finish_calls(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(GRACE_SECONDS) as grace:
                while self._unanswered:
                    self._answered.clear()
                    await self._answered.wait()
                    if not self._is_stopping:
                        grace.reschedule(self._loop.time() + GRACE_SECONDS)

        too_late = RpcError(INTERNAL_ERROR, "The server stopped before this request finished")
        for id in list(self._unanswered):
            self.send(too_late.response(id))

    def _stop(self) -> None:
        if not self._is_stopping:
            self._is_stopping = True
            exit_within(STOP_SECONDS)
            self._deliver(_END_OF_INPUT)

    def _write(self, line: bytes) -> None:
        output = self._streams.output
        if output.closed:
            return
        try:
            output.write(line)
            output.flush()
        except OSError as error:
            with suppress(OSError):  # The log may have gone with the client.
                print(f"The client has gone: {error}", file=sys.stderr)
            with suppress(OSError):
                output.close()
            self._stop()

    def _read_lines(self) -> None:
        """Of a line that is too long, only the start is kept."""
        read_line = self._streams.input.readline
        with suppress(OSError):
            while line := read_line(MAX_LINE_BYTES + 1):
                rest = line
                while len(rest) > MAX_LINE_BYTES and not rest.endswith(b"\n"):
                    rest = read_line(MAX_LINE_BYTES + 1)
                if not _is_blank(line):
                    self._room_for_lines.acquire()
                    self._deliver(line)
        self._deliver(_END_OF_INPUT)

    def _deliver(self, line: bytes) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self._lines.put_nowait, line)


def _is_blank(line: bytes) -> bool:
    return len(line) <= MAX_LINE_BYTES and not line.decode(errors="replace").strip(SPACES)


def _parse(line: bytes) -> Any:
    if len(line.removesuffix(b"\n")) > MAX_LINE_BYTES:
        raise RpcError(INVALID_REQUEST, f"A line may hold {MAX_LINE_BYTES} bytes")
    try:
        return from_json(line.decode("utf-8-sig"))
    except ValueError:
        raise RpcError(PARSE_ERROR, "A message must be JSON in UTF-8") from None
