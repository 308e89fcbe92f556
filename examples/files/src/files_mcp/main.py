"""Joins each entry of the catalog to its logic."""

from . import __version__, custom
from . import files as logic
from .catalog import PROMPTS, RESOURCES, TOOLS
from .mcp.types import Prompt, Resource, Server, Tool
from .resources import complete_path, list_files, read_file, watch_file

complete = {"path": complete_path}

server = Server(
    name="files",
    version=__version__,
    instructions="The files in one folder. Every path is relative to that folder, the root.",
    tools={
        "files_list": Tool(TOOLS["files_list"], logic.files_list),
        "files_read": Tool(TOOLS["files_read"], logic.files_read),
        "files_search": Tool(TOOLS["files_search"], logic.files_search),
        "files_write": Tool(TOOLS["files_write"], logic.files_write),
        "files_edit": Tool(TOOLS["files_edit"], logic.files_edit),
        "files_move": Tool(TOOLS["files_move"], logic.files_move),
        **custom.tools,
    },
    resources={
        "files": Resource(RESOURCES["files"], read_file, list_files, complete, watch_file),
        **custom.resources,
    },
    prompts={
        "summarize_file": Prompt(PROMPTS["summarize_file"], logic.summarize_file_prompt, complete),
        **custom.prompts,
    },
)
