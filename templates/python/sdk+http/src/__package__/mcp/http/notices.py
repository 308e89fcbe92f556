"""Joins the resources' watchers to the SDK's `subscriptions/listen` streams."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from fastmcp import FastMCP
from mcp import MCPError
from mcp.server import ServerRequestContext
from mcp.server.context import CallNext, HandlerResult
from mcp.server.subscriptions import (
    InMemorySubscriptionBus,
    ListenHandler,
    ResourcesListChanged,
    ResourceUpdated,
)
from mcp.types import SubscriptionFilter
from mcp.types import SubscriptionsListenRequestParams as ListenParams

from ..app import protocol_of
from ..definitions import Server
from ..methods import capabilities_of
from ..protocol import INVALID_PARAMS, Id, Params
from ..subscriptions import Subscriptions

MAX_URIS = 1000
LIST = 0
"""The topic of the resource list. Every other topic is a URI."""


async def _promise_legacy_clients_none(
    ctx: ServerRequestContext[Any], call_next: CallNext
) -> HandlerResult:
    """Without a session, they have no stream to hear of changes on."""
    result = await call_next(ctx)
    if ctx.method == "initialize" and isinstance(result, dict):
        offered = result["capabilities"].get("resources", {})
        offered.update(dict.fromkeys(offered, False))
    return result


class Notices:
    def __init__(self, server: Server, app: FastMCP) -> None:
        self._loop = asyncio.get_running_loop()
        self._offered = capabilities_of(server).get("resources", {})
        self._bus = InMemorySubscriptionBus()
        self._watches = Subscriptions(server, self._publish)
        self._listeners: Counter[Id] = Counter()
        self.streams = ListenHandler(self._bus)
        protocol = protocol_of(app)
        protocol.add_request_handler("subscriptions/listen", ListenParams, self._listen)
        # Just outside the last one, which writes the capabilities.
        protocol.middleware.insert(-1, _promise_legacy_clients_none)

    async def _listen(self, ctx: ServerRequestContext[Any], params: ListenParams) -> HandlerResult:
        asked = params.notifications
        uris = (asked.resource_subscriptions or []) if self._offered.get("subscribe") else []
        lists = asked.resources_list_changed and self._offered.get("listChanged")
        if len(uris) > MAX_URIS:
            raise MCPError(INVALID_PARAMS, f"A stream may follow {MAX_URIS} resources")
        with ExitStack() as stack:
            for uri in uris:
                stack.enter_context(self._watch(uri, {"resourceSubscriptions": [uri]}))
            if lists:
                stack.enter_context(self._watch(LIST, {"resourcesListChanged": True}))
            kept = SubscriptionFilter(resource_subscriptions=uris, resources_list_changed=lists)
            return await self.streams(ctx, ListenParams(notifications=kept))

    @contextmanager
    def _watch(self, topic: Id, notifications: Params) -> Iterator[None]:
        """The SDK sends a notice to every stream that wants it, so they share one watch."""
        if not self._listeners[topic]:
            self._watches.listen(topic, {"notifications": notifications})
        self._listeners[topic] += 1
        try:
            yield
        finally:
            self._listeners[topic] -= 1
            if not self._listeners[topic]:
                del self._listeners[topic]
                self._watches.cancel(topic)

    def _publish(self, notice: Params) -> None:
        if notice["method"].startswith("notifications/resources/"):
            uri = notice["params"].get("uri")
            event = ResourceUpdated(uri) if uri else ResourcesListChanged()
            asyncio.run_coroutine_threadsafe(self._bus.publish(event), self._loop)
