"""Moves a file or a folder, and never replaces anything."""

import os

from ..mcp import Refusal
from .patterns import fold_case
from .root import Entry, refuse_disk_errors


def _is_respelling(source: Entry, destination: Entry) -> bool:
    """Where case is ignored, a file's new spelling seems to be taken, by the file itself."""
    with refuse_disk_errors(destination.path):
        return (
            source.path != destination.path
            and fold_case(source.path) == fold_case(destination.path)
            and os.path.samestat(source.location.lstat(), destination.location.lstat())
        )


def move_entry(source: Entry, destination: Entry) -> None:
    """A link is moved itself, not what it points to."""
    if destination.stats and not _is_respelling(source, destination):
        raise Refusal(f"{destination.path} exists. Choose a free path.")
    if source.location in destination.location.parents:
        raise Refusal(f"{source.path} cannot be moved into itself.")

    folder = destination.location.parent
    if source.is_link and folder != source.location.parent:
        raise Refusal(f"{source.path} is a link, which might break in another folder.")

    with refuse_disk_errors(destination.path):
        folder.mkdir(parents=True, exist_ok=True)
    with refuse_disk_errors(source.path):
        source.location.rename(destination.location)
