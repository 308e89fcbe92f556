"""The server: its name, what it tells the model, and all that is in the three folders."""

from . import __version__
from .mcp.definitions import Server
from .mcp.loader import load_prompts, load_resources, load_tools

server = Server(
    name="recipes",
    version=__version__,
    instructions="The family's recipes",
    tools=load_tools(),
    resources=load_resources(),
    prompts=load_prompts(),
)
