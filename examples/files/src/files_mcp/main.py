"""The server: its name, what it tells the model, and all that is in the three folders."""

from . import __version__
from ._vendor.mcp.loader import load_server

server = load_server(
    name="files",
    version=__version__,
    instructions="The files in one folder. Every path is relative to that folder, the root.",
)
