"""Builds a project's sample database at its first start."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from ...mcp.project import PROJECT_FOLDER


def create_sample(file: Path, variable: str, sample_path: str, script: Path) -> None:
    """Does nothing if the variable names another file than the sample."""
    is_named_sample = PROJECT_FOLDER and file == PROJECT_FOLDER / sample_path
    if (os.environ.get(variable) and not is_named_sample) or not script.exists():
        return

    file.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f"{file.name}-", dir=file.parent) as folder:
        draft = Path(folder, "draft")
        with closing(sqlite3.connect(draft)) as database:
            database.executescript(script.read_text("utf-8"))
        # Unlike a rename, a link never replaces what a server that started with us has made.
        with suppress(FileExistsError):
            os.link(draft, file)
