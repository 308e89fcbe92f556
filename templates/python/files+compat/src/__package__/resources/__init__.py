"""Kept for your files that import it. Import from the files package instead."""

from collections.abc import Callable

from ..files import complete_path, locate_file, read_resource, uri_of, watch
from ..files import list_resources as list_files
from ..mcp import Body, Context, Stop

__all__ = ["complete_path", "list_files", "read_file", "uri_of", "watch_file"]


def read_file(path: str, context: Context) -> Body:
    return read_resource(locate_file(path), context)


def watch_file(variables: dict[str, str], changed: Callable[[], None]) -> Stop:
    return watch.watch_file(variables["path"], changed)
