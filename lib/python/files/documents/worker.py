"""Turns the bytes of a document into text. It runs in a process that extractor.py watches."""

import logging
import os
import pickle
import re
import sys
import threading
import warnings
from contextlib import suppress
from datetime import datetime
from io import BytesIO
from queue import SimpleQueue
from zipfile import ZipFile

from openpyxl import load_workbook  # type: ignore[import-untyped]
from pypdf import PdfReader

from ..root import DocumentText
from .extractor import BROKEN, MEMORY_LIMIT_MIB, TOO_LARGE
from .office import read_slides, read_word_file

MAX_TEXT_MIB = 32
MEMORY_LIMIT_BYTES = MEMORY_LIMIT_MIB * 1024 * 1024


def _read_pdf(content: BytesIO) -> list[str]:
    return [page.extract_text() for page in PdfReader(content).pages]


def _cell_text(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds").removesuffix("T00:00:00")
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else re.sub(r"[\t\r\n]+", " ", str(value))


def _read_sheets(content: BytesIO) -> list[str]:
    texts = []
    for sheet in load_workbook(content, read_only=True, data_only=True).worksheets:
        # Some programs write a wrong size, which would cut the sheet short.
        sheet.reset_dimensions()
        rows = ("\t".join(map(_cell_text, row)) for row in sheet.iter_rows(values_only=True))
        texts.append("\n".join([sheet.title, *rows]))
    return texts


def _read_parts(extension: str, content: BytesIO) -> list[str] | str:
    """A Word file has no pages until it is laid out."""
    if extension == "pdf":
        return _read_pdf(content)
    # Not every system enforces the limit of memory.
    if sum(member.file_size for member in ZipFile(content).infolist()) > MEMORY_LIMIT_BYTES:
        raise MemoryError
    if extension == "xlsx":
        return _read_sheets(content)
    return read_slides(content) if extension == "pptx" else read_word_file(content)


def _tidy(text: str) -> str:
    whole = re.sub("[\ud800-\udfff]", "\ufffd", text).replace("\0", "")
    lines = (line.rstrip() for line in re.split("[\n\r\f\v]", whole))
    return "".join(f"{line}\n" for line in lines if line)


def read_document(extension: str, content: bytes) -> DocumentText:
    try:
        parts = _read_parts(extension, BytesIO(content))
    except MemoryError:
        return TOO_LARGE
    except Exception:
        return BROKEN

    pages = [_tidy(parts)] if isinstance(parts, str) else [_tidy(part) for part in parts]
    if not any(pages):
        return DocumentText(problem="it has no text, and may be a scan")
    marked = [f"\f[Page {number}]\n{page}" for number, page in enumerate(pages, 1)]
    text = "".join(pages if isinstance(parts, str) else marked)
    if len(text.encode()) > MAX_TEXT_MIB * 1024 * 1024:
        return DocumentText(problem=f"it has more than {MAX_TEXT_MIB} MiB of text")
    return DocumentText(text)


def _limit_memory() -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT_BYTES, MEMORY_LIMIT_BYTES))


def _receive(jobs: SimpleQueue[tuple[str, bytes]]) -> None:
    """Our stdin closes however the server ends. This thread notices that even mid-document."""
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def serve() -> None:
    # What a library prints must not mix with the replies, nor fill the log.
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    logging.disable()
    warnings.simplefilter("ignore")

    jobs: SimpleQueue[tuple[str, bytes]] = SimpleQueue()
    threading.Thread(target=_receive, args=[jobs], daemon=True).start()
    _limit_memory()
    # This byte tells the server that we are ready.
    replies.write(b"\n")
    while True:
        replies.flush()
        pickle.dump(tuple(read_document(*jobs.get())), replies)
