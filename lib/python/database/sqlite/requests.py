"""What a server and its workers send each other."""

from pathlib import Path
from typing import NamedTuple

from ..engine import Job, Rules


class Read(NamedTuple):
    file: Path
    job: Job


class Write(NamedTuple):
    file: Path
    job: Job


class Commit:
    """Follows a `Write` that succeeded."""


class FindHidden(NamedTuple):
    file: Path
    rules: Rules


Request = Read | Write | Commit | FindHidden


class Failure(NamedTuple):
    message: str
    is_uncertain: bool = False
    """Whether the database may have done the work all the same."""
