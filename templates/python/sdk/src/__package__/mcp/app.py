"""Registers the server's table with FastMCP."""

import asyncio
from collections.abc import Mapping
from concurrent.futures import Future
from functools import partial
from typing import Any

from fastmcp import FastMCP
from fastmcp.server.dependencies import get_context
from fastmcp.tools import Tool, ToolResult
from mcp import MCPError, ServerSession
from mcp.server import Server as ProtocolServer
from mcp.server import ServerRequestContext
from mcp.server.context import CallNext, HandlerResult
from mcp.types import CallToolResult, RequestParams, ToolAnnotations
from pydantic import Field

from .methods import Method, call_tool, capabilities_of, find, methods_of
from .protocol import METHOD_NOT_FOUND, Params, RpcError
from .sdk_tools import app
from .types import Context, Server

_BUILT_IN = ("initialize", "ping", "server/discover", "subscriptions/listen")


def protocol_of(app: FastMCP) -> ProtocolServer[Any]:
    """FastMCP has no public way to page resources or to take a transport; its SDK server has."""
    return app._mcp_server


async def _run(method: Method, params: Params, session: ServerSession) -> Params:
    loop = asyncio.get_running_loop()
    reports: list[Future[None]] = []

    def report(done: float, total: float | None, message: str | None) -> None:
        sending = session.report_progress(done, total, message)
        reports.append(asyncio.run_coroutine_threadsafe(sending, loop))

    result = await method(params, Context(report))
    await asyncio.gather(*map(asyncio.wrap_future, reports))
    return result


class CatalogTool(Tool):
    """Publishes its schemas as written. `call_tool` checks them and applies their defaults."""

    method: Method = Field(exclude=True)

    async def run(self, arguments: dict[str, Any]) -> ToolResult:
        result = await _run(self.method, arguments, get_context().session)
        return ToolResult.from_mcp_result(CallToolResult.model_validate(result))


async def _handle(method: Method, ctx: ServerRequestContext[Any], _: RequestParams) -> Params:
    result = await _run(method, dict(ctx.params or {}), ctx.session)
    # The SDK takes these out again wherever they do not apply.
    return {"resultType": "complete", "ttlMs": 0, "cacheScope": "private", **result}


def create_app(server: Server, more_methods: Mapping[str, Method] | None = None) -> FastMCP:
    protocol = protocol_of(app)
    protocol.name, protocol.version = server.name, server.version
    app.instructions = server.instructions
    for name, tool in server.tools.items():
        catalog_tool = CatalogTool(
            name=name,
            title=tool.entry.title,
            description=tool.entry.description,
            annotations=ToolAnnotations.model_validate(tool.entry.annotations),
            parameters=dict(tool.entry.input_schema),
            output_schema=dict(tool.entry.output_schema),
            method=partial(call_tool, tool),
        )
        app.add_tool(catalog_tool)
    methods = {**methods_of(server), **(more_methods or {})}
    for name, method in methods.items():
        protocol.add_request_handler(name, RequestParams, partial(_handle, method))

    async def offer_what_is_there(
        ctx: ServerRequestContext[Any], call_next: CallNext
    ) -> HandlerResult:
        """FastMCP declares every capability, and takes an unknown tool for one that failed."""
        method, name = ctx.method, (ctx.params or {}).get("name")
        is_offered = method in (*methods, *_BUILT_IN, "tools/list", "tools/call")
        if ctx.request_id is not None and not is_offered:
            raise MCPError(METHOD_NOT_FOUND, f"Method not found: {method}")
        try:
            if method == "tools/call" and str(name) not in server.tools:
                find({tool.name: tool for tool in await app.list_tools()}, "tool", name)
            result = await call_next(ctx)
        except RpcError as error:
            raise MCPError(error.code, str(error), error.data) from None
        if isinstance(result, dict) and "capabilities" in result:
            result["capabilities"] = capabilities_of(server)
        return result

    protocol.middleware.append(offer_what_is_there)
    return app
