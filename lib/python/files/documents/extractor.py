"""Runs worker.py in a process, which is ended if a document takes too long or too much memory."""

import pickle
import sys
import threading
from contextlib import nullcontext, suppress
from pathlib import Path
from subprocess import PIPE, Popen

from ...mcp import Context
from ..paging import stop_if_cancelled
from ..root import DocumentText

TIME_LIMIT_SECONDS = 20
MEMORY_LIMIT_MIB = 512

TOO_SLOW = DocumentText(problem=f"reading it takes more than {TIME_LIMIT_SECONDS} s")
TOO_LARGE = DocumentText(problem=f"reading it takes more than {MEMORY_LIMIT_MIB} MiB of memory")
BROKEN = DocumentText(problem="it is broken or encrypted")

_IMPORT_ROOT = Path(__file__).parents[__name__.count(".")]

# All roots take turns with one process.
_lock = threading.Lock()
_idle: list[Popen[bytes]] = []


def _end(worker: Popen[bytes]) -> None:
    with suppress(OSError), worker:
        worker.kill()


def _take_worker() -> Popen[bytes]:
    if _idle and (worker := _idle.pop()).poll() is None:
        return worker

    command = [sys.executable, "-c", f"from {__package__}.worker import serve; serve()"]
    worker = Popen(command, stdin=PIPE, stdout=PIPE, cwd=_IMPORT_ROOT)
    assert worker.stdout
    # A library that does not load is the server's fault, and must not pass for a broken document.
    if not worker.stdout.read(1):
        _end(worker)
        raise RuntimeError("The libraries for documents did not load. Install the project again.")
    return worker


def _ask(worker: Popen[bytes], job: tuple[str, bytes]) -> DocumentText | None:
    """None if the worker has ended."""
    assert worker.stdin and worker.stdout
    try:
        pickle.dump(job, worker.stdin)
        worker.stdin.flush()
        return DocumentText(*pickle.load(worker.stdout))
    except (OSError, EOFError, pickle.UnpicklingError):
        return None


def extract(extension: str, content: bytes, context: Context | None) -> DocumentText:
    with _lock:
        stop_if_cancelled(context)
        worker = _take_worker()
        timed_out = threading.Event()

        def time_out() -> None:
            timed_out.set()
            worker.kill()

        timer = threading.Timer(TIME_LIMIT_SECONDS, time_out)
        timer.start()
        try:
            with context.on_cancel(worker.kill) if context else nullcontext():
                found = _ask(worker, (extension, content))
        finally:
            timer.cancel()

        if found in (None, TOO_LARGE) or timed_out.is_set():
            _end(worker)
        else:
            _idle.append(worker)
        stop_if_cancelled(context)
        return found or (TOO_SLOW if timed_out.is_set() else BROKEN)
