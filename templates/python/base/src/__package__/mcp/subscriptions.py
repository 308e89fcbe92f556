"""Change notices. A resource is watched only while a client is subscribed to it."""

import traceback
from collections.abc import Callable

from .context import Context, Refusal
from .definitions import Schema, Server, Stop
from .methods import Method, capabilities_of, locate
from .protocol import (
    SERVER_KEY,
    SUBSCRIPTION_KEY,
    Id,
    Message,
    Params,
    RpcError,
    cancelled_id,
    invalid_params,
    is_modern,
)
from .validation import check

_FILTER: Schema = {
    "type": "object",
    "properties": {
        "resourcesListChanged": {"type": "boolean"},
        "resourceSubscriptions": {"type": "array", "items": {"type": "string"}},
    },
}


class Subscriptions:
    def __init__(self, server: Server, notify: Callable[[Params], None]) -> None:
        """`notify` is called from any thread."""
        self._server = server
        self._notify = notify
        self._offered = capabilities_of(server).get("resources", {})
        self._by_uri: dict[str, Stop] = {}
        self._lists: list[Stop] | None = None
        self.listens: dict[Id, list[Stop]] = {}
        """The modern era's open `subscriptions/listen` requests."""

    def receive(self, message: Message) -> bool:
        """Sees each message of a connection, and says whether that has dealt with it."""
        id, method, params = message
        if id is not None and method == "subscriptions/listen" and is_modern(params):
            try:
                self.listen(id, params)
            except RpcError as error:
                self._notify(error.response(id))
            return True
        if (cancelled := cancelled_id(message)) is not None:
            self.cancel(cancelled)
        # A legacy client hears of list changes without asking, from the end of its handshake.
        if id is None and method == "notifications/initialized" and self._lists is None:
            self._lists = self._watch_lists({})
        return False

    def listen(self, id: Id, params: Params) -> None:
        """Watches the part of the filter that we honour, and only then acknowledges it."""
        problems: list[str] = []
        asked = check(_FILTER, params.get("notifications"), problems, "notifications")
        if problems:
            raise invalid_params("; ".join(problems), problems=problems)
        needs = {"resourcesListChanged": "listChanged", "resourceSubscriptions": "subscribe"}
        honoured = {
            key: asked[key] for key in asked if asked[key] and self._offered.get(needs[key])
        }
        tag = {"_meta": {SUBSCRIPTION_KEY: id}}
        stops = self._watch_lists(tag) if "resourcesListChanged" in honoured else []
        for uri in dict.fromkeys(honoured.get("resourceSubscriptions", [])):
            try:
                stops.append(self._watch(uri, tag))
            except RpcError:
                pass  # A filter may name URIs that are not ours. They never change.
            except Exception:
                traceback.print_exc()
        self.cancel(id)
        self.listens[id] = stops
        acknowledged = {"notifications": honoured, **tag}
        self._notify({"method": "notifications/subscriptions/acknowledged", "params": acknowledged})

    def cancel(self, id: Id) -> None:
        for stop in self.listens.pop(id, []):
            stop()

    def close(self) -> None:
        """Ends each open listen request with its result."""
        info = {"name": self._server.name, "version": self._server.version}
        for id in list(self.listens):
            self.cancel(id)
            result = {"resultType": "complete", "_meta": {SERVER_KEY: info, SUBSCRIPTION_KEY: id}}
            self._notify({"id": id, "result": result})

    def legacy_methods(self) -> dict[str, Method]:
        if not self._offered.get("subscribe"):
            return {}
        return {"resources/subscribe": self._subscribe, "resources/unsubscribe": self._unsubscribe}

    async def _subscribe(self, params: Params, context: Context) -> Params:
        uri = params.get("uri")
        if not isinstance(uri, str) or uri not in self._by_uri:
            self._by_uri[str(uri)] = self._watch(uri, {})
        return {}

    async def _unsubscribe(self, params: Params, context: Context) -> Params:
        if stop := self._by_uri.pop(str(params.get("uri")), None):
            stop()
        return {}

    def _watch(self, uri: object, tag: Params) -> Stop:
        resource, variables = locate(self._server, uri)
        notice = {"method": "notifications/resources/updated", "params": {"uri": uri, **tag}}
        if not resource.watch:
            return lambda: None
        try:
            return resource.watch(variables, lambda: self._notify(notice))
        except Refusal as refusal:
            raise invalid_params(str(refusal), uri=uri) from None

    def _watch_lists(self, tag: Params) -> list[Stop]:
        notice = {"method": "notifications/resources/list_changed", "params": tag}
        stops = []
        for resource in self._server.resources.values():
            try:
                if resource.watch_list:
                    stops.append(resource.watch_list(lambda: self._notify(notice)))
            except Exception:
                traceback.print_exc()
        return stops
