"""What needs the official SDK's server, on which FastMCP is built.

FastMCP lists all resources at once, which a large store cannot afford, and has no subscriptions
for legacy clients. The SDK's server takes a handler for each such method.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

from fastmcp import FastMCP
from mcp import MCPError
from mcp.server import Server as ProtocolServer
from mcp.server import ServerRequestContext
from mcp.server.context import CallNext, HandlerResult
from mcp.types import RequestParams

from .asking import InputRequired
from .definitions import Server
from .methods import Method, capabilities_of, find, methods_of
from .protocol import MODERN_VERSION, Params, RpcError, envelope_of, unknown_method
from .sdk_context import context_for

Request = ServerRequestContext[Any]

_OPTIONAL_CAPABILITIES = ("resources", "prompts", "logging")


def protocol_server_of(app: FastMCP) -> ProtocolServer[Any]:
    """FastMCP has no public way to reach it, which is why pyproject.toml caps its minor version."""
    return app._mcp_server


def serve_resources_and_prompts(app: FastMCP, server: Server) -> None:
    add_methods(app, methods_of(server))
    protocol_server_of(app).middleware.append(partial(_offer_what_is_there, app, server))


def add_methods(app: FastMCP, methods: Mapping[str, Method]) -> None:
    for name, method in methods.items():
        protocol_server_of(app).add_request_handler(name, RequestParams, partial(_handle, method))


async def _handle(method: Method, request: Request, _: RequestParams) -> Params:
    params = dict(request.params or {})
    state, responses = params.get("requestState"), params.get("inputResponses")
    async with context_for(request.session, state, responses) as context:
        try:
            result = await method(params, context)
        except InputRequired as question:
            return question.result()
    if request.protocol_version == MODERN_VERSION:
        result |= envelope_of(request.method)
    return result


async def _offer_what_is_there(
    app: FastMCP, server: Server, request: Request, call_next: CallNext
) -> HandlerResult:
    """FastMCP declares every capability, and takes an unknown tool for one that failed."""
    family = request.method.partition("/")[0]
    name = (request.params or {}).get("name")
    try:
        if family in _OPTIONAL_CAPABILITIES and family not in capabilities_of(server):
            raise unknown_method(request.method)
        if request.method == "tools/call" and str(name) not in server.tools:
            find({tool.name: tool for tool in await app.list_tools()}, "tool", name)
        result = await call_next(request)
    except RpcError as error:
        raise MCPError(error.code, str(error), error.data) from None

    if isinstance(result, dict) and "capabilities" in result:
        result["capabilities"] = capabilities_of(server)
    return result
