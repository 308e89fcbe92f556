"""Joins the resources' watchers to the SDK's `subscriptions/listen` streams."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from fastmcp import FastMCP
from mcp import MCPError
from mcp.server.context import CallNext, HandlerResult
from mcp.server.subscriptions import (
    InMemorySubscriptionBus,
    ListenHandler,
    ResourcesListChanged,
    ResourceUpdated,
)
from mcp.types import SubscriptionFilter
from mcp.types import SubscriptionsListenRequestParams as ListenParams

from ..definitions import Server, Stop
from ..methods import capabilities_of
from ..protocol import INVALID_PARAMS
from ..protocol_server import Request, protocol_server_of
from ..watchers import stop_all, watch_if_known, watch_lists

MAX_URIS = 1000

Change = ResourceUpdated | ResourcesListChanged


class Notices:
    def __init__(self, server: Server, app: FastMCP) -> None:
        self._server = server
        self._loop = asyncio.get_running_loop()
        self._bus = InMemorySubscriptionBus()
        self._listeners: Counter[Change] = Counter()
        self._stops: dict[Change, list[Stop]] = {}
        self.streams = ListenHandler(self._bus)

        protocol = protocol_server_of(app)
        protocol.add_request_handler("subscriptions/listen", ListenParams, self._listen)
        # Just outside the last one, which writes the capabilities.
        protocol.middleware.insert(-1, _promise_legacy_clients_none)

    async def _listen(self, ctx: Request, params: ListenParams) -> HandlerResult:
        offered = capabilities_of(self._server).get("resources", {})
        asked = params.notifications
        uris = (asked.resource_subscriptions or []) if offered.get("subscribe") else []
        lists = asked.resources_list_changed and offered.get("listChanged")
        if len(uris) > MAX_URIS:
            raise MCPError(INVALID_PARAMS, f"A stream may follow {MAX_URIS} resources")

        with ExitStack() as stack:
            for uri in uris:
                stack.enter_context(self._watching(ResourceUpdated(uri)))
            if lists:
                stack.enter_context(self._watching(ResourcesListChanged()))
            kept = SubscriptionFilter(resource_subscriptions=uris, resources_list_changed=lists)
            return await self.streams(ctx, ListenParams(notifications=kept))

    @contextmanager
    def _watching(self, change: Change) -> Iterator[None]:
        """The SDK sends a notice to every stream that wants it, so they share one watcher."""
        if not self._listeners[change]:
            self._stops[change] = self._watch(change)
        self._listeners[change] += 1
        try:
            yield
        finally:
            self._listeners[change] -= 1
            if not self._listeners[change]:
                del self._listeners[change]
                stop_all(self._stops.pop(change))

    def _watch(self, change: Change) -> list[Stop]:
        def publish() -> None:
            asyncio.run_coroutine_threadsafe(self._bus.publish(change), self._loop)

        if isinstance(change, ResourceUpdated):
            return watch_if_known(self._server, change.uri, publish)
        return watch_lists(self._server, publish)


async def _promise_legacy_clients_none(ctx: Request, call_next: CallNext) -> HandlerResult:
    """Without a session, they have no stream to hear of changes on."""
    result = await call_next(ctx)
    if ctx.method == "initialize" and isinstance(result, dict):
        offered = result["capabilities"].get("resources", {})
        offered.update(dict.fromkeys(offered, False))
    return result
