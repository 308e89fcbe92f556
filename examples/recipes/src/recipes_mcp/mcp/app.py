"""The FastMCP app. Its middleware, its lifespan and mounted servers belong here."""

from fastmcp import FastMCP

from .definitions import Server
from .fastmcp_tools import to_fastmcp_tool
from .protocol_server import serve_resources_and_prompts
from .sdk_context import state_security


def create_app(server: Server) -> FastMCP:
    app = FastMCP(
        server.name,
        server.instructions,
        version=server.version,
        mask_error_details=True,
        request_state_security=state_security(),
    )

    for name, definition in server.tools.items():
        app.add_tool(to_fastmcp_tool(name, definition))
    serve_resources_and_prompts(app, server)
    return app
