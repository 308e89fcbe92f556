"""Puts a project's tools, resources and prompts on a FastMCP app."""

from functools import partial
from typing import Any

from fastmcp import FastMCP
from mcp import MCPError
from mcp.server import ServerRequestContext
from mcp.server.context import CallNext, HandlerResult
from mcp.types import METHOD_NOT_FOUND, RequestParams

from ..asking import InputRequired
from ..definitions import Server
from ..methods import Method, capabilities_of, find, methods_of
from ..protocol import Params, RpcError
from .internals import protocol_server_of
from .session import context_for
from .tools import to_fastmcp_tool

Request = ServerRequestContext[Any]

_OPTIONAL_CAPABILITIES = ("resources", "prompts", "logging")
_COMPLETE = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
"""The SDK keeps of these what the method and the client's era allow."""


def add_definitions(app: FastMCP, server: Server) -> None:
    for name, definition in server.tools.items():
        app.add_tool(to_fastmcp_tool(name, definition))

    # FastMCP's own handlers list all resources at once, which a large store cannot afford.
    protocol = protocol_server_of(app)
    for name, method in methods_of(server).items():
        protocol.add_request_handler(name, RequestParams, partial(_handle, method))
    protocol.middleware.append(partial(_offer_what_is_there, app, server))


async def _handle(method: Method, request: Request, _: RequestParams) -> Params:
    params = dict(request.params or {})
    state, responses = params.get("requestState"), params.get("inputResponses")
    async with context_for(request.session, state, responses) as context:
        try:
            result = await method(params, context)
        except InputRequired as question:
            return question.result()
    return result | _COMPLETE


async def _offer_what_is_there(
    app: FastMCP, server: Server, request: Request, call_next: CallNext
) -> HandlerResult:
    """FastMCP declares every capability, and takes an unknown tool for one that failed."""
    family = request.method.partition("/")[0]
    if family in _OPTIONAL_CAPABILITIES and family not in capabilities_of(server):
        raise MCPError(METHOD_NOT_FOUND, "Method not found")
    try:
        name = (request.params or {}).get("name")
        if request.method == "tools/call" and str(name) not in server.tools:
            find({tool.name: tool for tool in await app.list_tools()}, "tool", name)
        result = await call_next(request)
    except RpcError as error:
        raise MCPError(error.code, str(error), error.data) from None

    if isinstance(result, dict) and "capabilities" in result:
        result["capabilities"] = capabilities_of(server)
    return result
