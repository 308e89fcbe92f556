"""Ends the process in good time, and always through its `atexit` handlers: stores close there."""

import atexit
import os
import threading
from collections.abc import Callable

CLEAN_UP_SECONDS = 0.3
EXIT_HANDLERS_SECONDS = 5


def exit_within(seconds: float = CLEAN_UP_SECONDS) -> None:
    """Python waits for every thread before it exits, and one may never finish."""
    timer = _start_timer(seconds, _exit_without_waiting)
    atexit.register(timer.cancel)  # The last handler runs first: a normal exit is not cut short.


def _exit_without_waiting() -> None:
    _start_timer(EXIT_HANDLERS_SECONDS, lambda: os._exit(0))
    atexit._run_exitfuncs()
    os._exit(0)


def _start_timer(seconds: float, action: Callable[[], None]) -> threading.Timer:
    timer = threading.Timer(seconds, action)
    timer.daemon = True
    timer.start()
    return timer
