"""Starts and stops the resources' watchers. One that fails never takes the server with it."""

import traceback
from collections.abc import Iterable

from .context import Refusal
from .definitions import Changed, Server, Stop
from .protocol import RpcError
from .resource_uris import locate

MAX_SUBSCRIPTIONS = 10_000
"""For a connection on stdio."""


def watch_resource(server: Server, uri: object, changed: Changed) -> list[Stop]:
    resource, variables = locate(server, uri)
    return [resource.watch(variables, changed)] if resource.watch else []


def watch_if_known(server: Server, uri: str, changed: Changed) -> list[Stop]:
    try:
        return watch_resource(server, uri, changed)
    except (RpcError, Refusal):
        return []  # A filter may name URIs that are not ours. They never change.
    except Exception:
        traceback.print_exc()
        return []


def watch_lists(server: Server, changed: Changed) -> list[Stop]:
    stops = []
    for resource in server.resources.values():
        try:
            if resource.watch_list:
                stops.append(resource.watch_list(changed))
        except Exception:
            traceback.print_exc()
    return stops


def stop_all(stops: Iterable[Stop]) -> None:
    for stop in stops:
        try:
            stop()
        except Exception:
            traceback.print_exc()
