"""How a function takes part in the request that it serves."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

ReportProgress = Callable[[float, float | None, str | None], object]


class Refusal(Exception):
    """An expected failure. The model reads its message, so say what to do instead."""


class Context:
    """A request in flight. Its methods may be used from any thread."""

    def __init__(self, report: ReportProgress) -> None:
        self.cancelled = threading.Event()
        """Set when the client cancels the request. An `async` function is cancelled as well."""
        self._report = report
        self._interrupts: list[Callable[[], object]] = []
        self._lock = threading.Lock()

    def progress(self, done: float, total: float | None = None, message: str | None = None) -> None:
        """Tells the client how far the work has come, if it asked to know."""
        if not self.cancelled.is_set():
            self._report(done, total, message)

    @contextmanager
    def on_cancel(self, interrupt: Callable[[], object]) -> Iterator[None]:
        """Calls `interrupt`, which must be quick, if the request is cancelled inside the block."""
        with self._lock:
            if self.cancelled.is_set():
                raise Refusal("The request was cancelled.")
            self._interrupts.append(interrupt)
        try:
            yield
        finally:
            with self._lock:
                self._interrupts.remove(interrupt)

    def cancel(self) -> None:
        """The runtime calls this when the client no longer wants the result."""
        with self._lock:
            self.cancelled.set()
            for interrupt in self._interrupts:
                interrupt()


running_request: ContextVar[Context | None] = ContextVar("running_request", default=None)


def current_context() -> Context | None:
    """The context of the request being served, for code that is far from the tool's function."""
    return running_request.get()
