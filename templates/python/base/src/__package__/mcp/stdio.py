"""One JSON message a line on stdin and stdout."""

import asyncio
import json
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import BinaryIO, NoReturn

from .json_values import SPACES, as_number, to_json
from .protocol import (
    INTERNAL_ERROR,
    INVALID_REQUEST,
    PARSE_ERROR,
    Id,
    Message,
    Params,
    RpcError,
    cancelled_id,
    check_request,
    is_id,
)

MAX_LINE_BYTES = 8 * 1024 * 1024
GRACE_SECONDS = 1.5
"""At end of input, the calls in flight are cancelled once none has finished for this long."""
CLEAN_UP_SECONDS = 0.3

_writing = threading.Lock()
_unanswered: set[Id] = set()
_answered = asyncio.Event()


@cache
def claim() -> tuple[BinaryIO, BinaryIO]:
    """Takes stdin and stdout for the protocol. From now on, all other output goes to stderr.

    The descriptors themselves are replaced, so this holds for child processes too.
    """
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return streams


def exit_soon(status: int) -> None:
    """Python waits for every thread before it exits, and one may never finish."""
    timer = threading.Timer(CLEAN_UP_SECONDS, os._exit, [status])
    timer.daemon = True
    timer.start()


def send(message: Params) -> None:
    """Any thread may send a notification. Responses come from the event loop."""
    # A lone surrogate has no UTF-8 form, and its backslash form is JSON's own.
    line = f"{to_json({'jsonrpc': '2.0', **message})}\n".encode(errors="backslashreplace")
    _, output = claim()
    with _writing:
        try:
            output.write(line)
            output.flush()
        except OSError as error:
            print(f"The client has gone: {error}", file=sys.stderr)
            os._exit(0)
    if "method" not in message and message.get("id") in _unanswered:
        _unanswered.remove(message["id"])
        _answered.set()


def _number(text: str) -> float:
    return as_number(float(text))


def _not_json(constant: str) -> NoReturn:
    raise ValueError(constant)


_decoder = json.JSONDecoder(parse_int=_number, parse_float=_number, parse_constant=_not_json)


def _parse(line: bytes, receive_response: Callable[[Params], object]) -> Message | None:
    """Returns the line's message, or answers a line that holds none."""
    if len(line.removesuffix(b"\n")) > MAX_LINE_BYTES:
        send(RpcError(INVALID_REQUEST, f"A line may hold {MAX_LINE_BYTES} bytes").response())
        return None
    try:
        text = line.decode("utf-8-sig")
        if not text.strip(SPACES):
            return None
        value = _decoder.decode(text)
    except (ValueError, RecursionError):
        send(RpcError(PARSE_ERROR, "A line must be JSON in UTF-8").response())
        return None
    fields = value if isinstance(value, dict) else {}
    if "method" not in fields and ("result" in fields or "error" in fields):
        receive_response(fields)
        return None
    id, method, params = fields.get("id"), fields.get("method"), fields.get("params", {})
    if fields.get("jsonrpc") != "2.0" or type(method) is not str or not is_id(fields.get("id", 0)):
        error = RpcError(INVALID_REQUEST, "A line must be one JSON-RPC 2.0 request")
        send(error.response(id if is_id(id) else None))
        return None
    try:
        check_request(method, params)
    except RpcError as error:
        if id is not None:
            send(error.response(id))
        return None
    return Message(id, method, params)


def _read_lines(deliver: Callable[[bytes], object]) -> None:
    """Delivers each line, the start of one that is too long, and at last an empty one."""
    source, _ = claim()
    with suppress(OSError):
        while line := source.readline(MAX_LINE_BYTES + 1):
            rest = line
            while len(rest) > MAX_LINE_BYTES and not rest.endswith(b"\n"):
                rest = source.readline(MAX_LINE_BYTES + 1)
            deliver(line)
    deliver(b"")


async def connect(
    receive: Callable[[Message], None],
    receive_response: Callable[[Params], object] = lambda _: None,
) -> None:
    """Feeds `receive` until input has ended and every request is answered.

    The caller then has a moment to end subscriptions and cancel what still runs.
    """
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[bytes] = asyncio.Queue()
    # A thread, because asyncio cannot read from a file, or from every pipe on Windows.
    threading.Thread(
        target=_read_lines,
        args=[lambda line: loop.call_soon_threadsafe(lines.put_nowait, line)],
        daemon=True,
    ).start()
    while line := await lines.get():
        if message := _parse(line, receive_response):
            if message.id is not None and message.method != "subscriptions/listen":
                _unanswered.add(message.id)
            _unanswered.discard(cancelled_id(message))
            receive(message)

    with suppress(TimeoutError):
        while _unanswered:
            _answered.clear()
            await asyncio.wait_for(_answered.wait(), GRACE_SECONDS)
    for id in list(_unanswered):
        send(RpcError(INTERNAL_ERROR, "Input ended before this request finished").response(id))
    exit_soon(0)
