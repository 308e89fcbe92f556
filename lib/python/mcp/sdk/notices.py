"""Joins the resources' watchers to the SDK's change notices."""

import asyncio
from collections import Counter
from collections.abc import Callable, Coroutine, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from fastmcp import FastMCP
from mcp.server.context import HandlerResult
from mcp.server.subscriptions import (
    InMemorySubscriptionBus,
    ListenHandler,
    ResourcesListChanged,
    ResourceUpdated,
)
from mcp.types import NotificationParams, SubscribeRequestParams, SubscriptionFilter
from mcp.types import SubscriptionsListenRequestParams as ListenParams

from ..definitions import Changed, Server, Stop
from ..methods import capabilities_of, rpc_errors
from ..protocol import Params, invalid_params
from ..watchers import MAX_SUBSCRIPTIONS, stop_all, watch_if_known, watch_lists, watch_resource
from .adapter import Request
from .internals import protocol_server_of

MAX_STREAMS = 1024
MAX_URIS_OF_STREAM = 1000

Change = ResourceUpdated | ResourcesListChanged


class Notices:
    """Serves a modern client's `subscriptions/listen`."""

    def __init__(self, server: Server, app: FastMCP, max_streams: int = MAX_STREAMS) -> None:
        self._server = server
        self._offered = capabilities_of(server).get("resources", {})
        self._loop = asyncio.get_running_loop()
        self._bus = InMemorySubscriptionBus()
        self._listeners: Counter[Change] = Counter()
        self._stops: dict[Change, list[Stop]] = {}
        self.streams = ListenHandler(
            self._bus, max_subscriptions=max_streams, max_buffered_events=2 * MAX_SUBSCRIPTIONS
        )
        protocol = protocol_server_of(app)
        protocol.add_request_handler("subscriptions/listen", ListenParams, self._listen)

    def check_room(self, uris: int) -> None:
        if uris > MAX_URIS_OF_STREAM:
            raise invalid_params(f"A stream may follow {MAX_URIS_OF_STREAM} resources")

    async def _listen(self, request: Request, params: ListenParams) -> HandlerResult:
        asked = params.notifications
        uris = (asked.resource_subscriptions or []) if self._offered.get("subscribe") else []
        lists = asked.resources_list_changed and self._offered.get("listChanged")
        self.check_room(len(set(uris)))

        with ExitStack() as stack:
            for uri in set(uris):
                stack.enter_context(self._watching(ResourceUpdated(uri)))
            if lists:
                stack.enter_context(self._watching(ResourcesListChanged()))
            kept = SubscriptionFilter(resource_subscriptions=uris, resources_list_changed=lists)
            return await self.streams(request, ListenParams(notifications=kept))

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
        publish = self._from_any_thread(lambda: self._bus.publish(change))
        if isinstance(change, ResourceUpdated):
            return watch_if_known(self._server, change.uri, publish)
        return watch_lists(self._server, publish)

    def _from_any_thread(self, send: Callable[[], Coroutine[Any, Any, None]]) -> Changed:
        def changed() -> None:
            asyncio.run_coroutine_threadsafe(send(), self._loop)

        return changed


class StdioNotices(Notices):
    """Serves a legacy client too, whose subscriptions FastMCP does not know."""

    def __init__(self, server: Server, app: FastMCP) -> None:
        super().__init__(server, app, max_streams=MAX_SUBSCRIPTIONS)
        self._legacy: dict[Change, list[Stop]] = {}
        protocol = protocol_server_of(app)
        protocol.add_notification_handler(
            "notifications/initialized", NotificationParams, self._follow_lists
        )
        if self._offered.get("subscribe"):
            protocol.add_request_handler(
                "resources/subscribe", SubscribeRequestParams, self._subscribe
            )
            protocol.add_request_handler(
                "resources/unsubscribe", SubscribeRequestParams, self._unsubscribe
            )

    def check_room(self, uris: int) -> None:
        if self._listeners.total() + len(self._legacy) + uris > MAX_SUBSCRIPTIONS:
            raise invalid_params(f"A connection may have {MAX_SUBSCRIPTIONS} subscriptions")

    def close(self) -> None:
        self.streams.close()
        for stops in self._legacy.values():
            stop_all(stops)

    async def _follow_lists(self, request: Request, _: NotificationParams) -> None:
        """A legacy client hears of list changes without asking, from the end of its handshake."""
        if request.session.client_params and ResourcesListChanged() not in self._legacy:
            changed = self._from_any_thread(request.session.send_resource_list_changed)
            self._legacy[ResourcesListChanged()] = watch_lists(self._server, changed)

    async def _subscribe(self, request: Request, params: SubscribeRequestParams) -> Params:
        change = ResourceUpdated(params.uri)
        if change not in self._legacy:
            self.check_room(1)
            changed = self._from_any_thread(
                lambda: request.session.send_resource_updated(params.uri)
            )
            with rpc_errors(params.uri):
                self._legacy[change] = watch_resource(self._server, params.uri, changed)
        return {}

    async def _unsubscribe(self, request: Request, params: SubscribeRequestParams) -> Params:
        stop_all(self._legacy.pop(ResourceUpdated(params.uri), []))
        return {}
