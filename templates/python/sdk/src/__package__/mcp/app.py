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
from mcp.types import Tool as ListedTool
from pydantic import Field

from .context import Context
from .definitions import Server
from .methods import Method, arguments_of, capabilities_of, find, methods_of
from .protocol import MODERN_VERSION, Params, RpcError, envelope_of, unknown_method
from .sdk_tools import app
from .tool_calls import CheckedTool

_LEGACY_ONLY = {"initialize", "ping", "resources/subscribe", "resources/unsubscribe"}
_MODERN_ONLY = {"server/discover", "subscriptions/listen"}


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

    def to_mcp_tool(self, **overrides: Any) -> ListedTool:
        return super().to_mcp_tool(**overrides, _meta=None)

    async def run(self, arguments: dict[str, Any]) -> ToolResult:
        result = await _run(self.method, arguments, get_context().session)
        return ToolResult.from_mcp_result(CallToolResult.model_validate(result))


async def _handle(method: Method, ctx: ServerRequestContext[Any], _: RequestParams) -> Params:
    result = await _run(method, dict(ctx.params or {}), ctx.session)
    return result | envelope_of(ctx.method) if ctx.protocol_version == MODERN_VERSION else result


def create_app(server: Server, more_methods: Mapping[str, Method] | None = None) -> FastMCP:
    protocol = protocol_of(app)
    protocol.name, protocol.version = server.name, server.version
    app.instructions = server.instructions
    for name, tool in server.tools.items():
        checked = CheckedTool(tool)
        catalog_tool = CatalogTool(
            name=name,
            title=tool.title,
            description=tool.description,
            annotations=ToolAnnotations.model_validate(tool.annotations),
            parameters=checked.input_schema,
            output_schema=checked.output_schema,
            method=checked.call,
        )
        app.add_tool(catalog_tool)
    methods = {**methods_of(server), **(more_methods or {})}
    for name, method in methods.items():
        protocol.add_request_handler(name, RequestParams, partial(_handle, method))
    offered = {"initialize", "ping", "tools/list", "tools/call", *_MODERN_ONLY, *methods}

    async def offer_what_is_there(
        ctx: ServerRequestContext[Any], call_next: CallNext
    ) -> HandlerResult:
        """FastMCP declares every capability, and takes an unknown tool for one that failed."""
        params = dict(ctx.params or {})
        absent = _LEGACY_ONLY if ctx.protocol_version == MODERN_VERSION else _MODERN_ONLY
        try:
            if ctx.request_id is not None and ctx.method not in offered - absent:
                raise unknown_method(ctx.method)
            if ctx.method == "tools/call":
                arguments_of(params)
                if str(params.get("name")) not in server.tools:
                    tools = {tool.name: tool for tool in await app.list_tools()}
                    find(tools, "tool", params.get("name"))
            result = await call_next(ctx)
        except RpcError as error:
            raise MCPError(error.code, str(error), error.data) from None
        if isinstance(result, dict) and "capabilities" in result:
            result["capabilities"] = capabilities_of(server)
        if isinstance(result, dict) and result.get("isError") is False:
            del result["isError"]
        return result

    protocol.middleware.append(offer_what_is_there)
    return app
