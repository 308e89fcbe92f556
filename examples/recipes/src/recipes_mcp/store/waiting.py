"""Waiting for a lock, which ends when the request is cancelled or the time is up."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..mcp import Refusal, current_context

ATTEMPT_SECONDS = 0.05


class LockTimeout(Exception):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"it was locked for {seconds} seconds")


def is_cancelled() -> bool:
    context = current_context()
    return context is not None and context.cancelled.is_set()


def refuse_if_cancelled() -> None:
    if is_cancelled():
        raise Refusal("The request was cancelled. Nothing was written.")


def keep_trying(attempt: Callable[[], bool], seconds: float) -> None:
    """Repeats an attempt, which should itself wait for `ATTEMPT_SECONDS`, until it succeeds."""
    deadline = time.monotonic() + seconds
    while not attempt():
        refuse_if_cancelled()
        if time.monotonic() > deadline:
            raise LockTimeout(seconds)


@contextmanager
def taking_turn(turns: threading.Semaphore, seconds: float) -> Iterator[None]:
    keep_trying(lambda: turns.acquire(timeout=ATTEMPT_SECONDS), seconds)
    try:
        yield
    finally:
        turns.release()
