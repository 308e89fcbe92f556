"""Puts a project's tools, resources and prompts on a FastMCP app."""

from functools import partial
from typing import Any

import mcp.types as wire
from fastmcp import FastMCP
from fastmcp.server.dependencies import bind_request_context
from mcp import MCPError
from mcp.server import ServerRequestContext
from mcp.server.context import CallNext, HandlerResult

from ..call_log import logged, logs_json
from ..context import on_behalf_of
from ..definitions import Server
from ..handlers import capabilities_of, completable, complete, list_resources
from ..protocol import Params
from .hooks import Hooks
from .internals import protocol_server_of
from .provider import ProjectProvider
from .session import protocol_errors, request_caller
from .tools import to_fastmcp_tool

Request = ServerRequestContext[Any]


def add_definitions(app: FastMCP, server: Server) -> None:
    for name, definition in server.tools.items():
        app.add_tool(to_fastmcp_tool(name, definition))
    app.add_provider(ProjectProvider(server))
    if "completions" in capabilities_of(server):
        app.add_completion_handler(partial(_complete, server))
    # It comes first, so that no middleware of the owner's keeps one caller's list for another.
    app.middleware.insert(0, Hooks(app))

    protocol = protocol_server_of(app)
    pages = partial(_list_resources, app, server)
    protocol.add_request_handler("resources/list", wire.PaginatedRequestParams, pages)
    protocol.middleware.append(partial(_offer_what_is_there, app, server))
    if logs_json():
        protocol.middleware.insert(0, _log)


async def _list_resources(
    app: FastMCP, server: Server, request: Request, params: wire.PaginatedRequestParams
) -> wire.ListResourcesResult:
    """FastMCP's own handler lists all at once, which a large store cannot afford."""
    with bind_request_context(request):
        others = await app.list_resources()
        with on_behalf_of(request_caller()), protocol_errors():
            page = wire.ListResourcesResult.model_validate(
                await list_resources(server, params.cursor)
            )
    if params.cursor is None:
        page.resources += [each.to_mcp_resource() for each in others]
    return page


async def _complete(
    server: Server,
    ref: wire.PromptReference | wire.ResourceTemplateReference,
    argument: wire.CompletionArgument,
    _: object,
) -> wire.Completion | None:
    key = ref.name if isinstance(ref, wire.PromptReference) else ref.uri
    found = completable(server, is_prompt=ref.type == "ref/prompt").get(key)
    with on_behalf_of(request_caller()), protocol_errors():
        completion = found and await complete(*found, argument.name, argument.value)
    return wire.Completion.model_validate(completion) if completion else None


async def _log(ctx: Request, call_next: CallNext) -> HandlerResult:
    return await logged(ctx.method, ctx.params or {}, request_caller(), call_next(ctx))


async def _offer_what_is_there(
    app: FastMCP, server: Server, request: Request, call_next: CallNext
) -> HandlerResult:
    """FastMCP declares every capability, and answers for all."""
    family = request.method.partition("/")[0]
    is_optional = family in ("resources", "prompts", "logging")
    if is_optional and family not in await _capabilities_of(app, server):
        raise MCPError(wire.METHOD_NOT_FOUND, "Method not found")

    result = await call_next(request)
    if isinstance(result, dict) and "capabilities" in result:
        result["capabilities"] = await _capabilities_of(app, server)
    return result


async def _capabilities_of(app: FastMCP, server: Server) -> Params:
    """Those of the project's files, and of what was added to the app or mounted on it."""
    capabilities = capabilities_of(server)
    if "prompts" not in capabilities and await app.list_prompts(run_middleware=False):
        capabilities["prompts"] = {"listChanged": False}
    if "resources" not in capabilities and (
        await app.list_resources(run_middleware=False)
        or await app.list_resource_templates(run_middleware=False)
    ):
        capabilities["resources"] = {"subscribe": False, "listChanged": False}
    return capabilities
