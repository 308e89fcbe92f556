"""Keeps this project out of a run of pytest that belongs to a repository around it.

Its `tests` package would clash with any other of that name. To run its tests, name its folder.
"""

import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).parent
collect_ignore_glob: list[str] = []


def pytest_configure(config: pytest.Config) -> None:
    if config.rootpath.resolve() != PROJECT.resolve():
        collect_ignore_glob.append("*")
        # pytest did both to load this file, and they would hide the repository's own modules.
        sys.modules.pop(__name__, None)
        if sys.path[0] == str(PROJECT):
            del sys.path[0]
