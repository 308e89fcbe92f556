"""Lists what is in this folder. `create-mcp-server add` writes it."""

from ..mcp.types import Prompt, Resource, Tool

tools: dict[str, Tool] = {}
resources: dict[str, Resource] = {}
prompts: dict[str, Prompt] = {}
