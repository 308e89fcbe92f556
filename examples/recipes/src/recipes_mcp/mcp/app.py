"""The FastMCP app. Its middleware, its lifespan and mounted servers belong here."""

from fastmcp import FastMCP

from .._vendor.mcp.definitions import Server
from .._vendor.mcp.sdk.session import state_security


def create_app(server: Server) -> FastMCP:
    """The server's own tools, resources and prompts are added afterwards."""
    return FastMCP(
        server.name,
        server.instructions,
        version=server.version,
        mask_error_details=True,
        request_state_security=state_security(),
    )
