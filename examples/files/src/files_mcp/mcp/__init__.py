"""All that a tool, resource or prompt needs from the runtime."""

from .._vendor.mcp import *  # noqa: F403
