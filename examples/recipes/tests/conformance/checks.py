"""The judgments that cases.json cannot state as data. It names them in "check" and "script"."""

import json
import time
from collections.abc import Callable, Iterable, Iterator

from .connection import Json, parse_json
from .probes import callable_tools, reads_only, some_resources, valid_calls
from .schema import violations
from .session import Exchange, Session

LISTEN_ID = "listen"
EXIT_SECONDS = 5
CLOCK_TICK = 1.1
"""Long enough for data that merely shows the time to change again, and so be let off."""

View = tuple[str, Json]
"""A request whose answer shows some of the server's data."""


def _texts(seen: Exchange) -> list[str]:
    return [block.get("text", "") for block in seen.result.get("content", [])]


def _output_schema(seen: Exchange) -> Json:
    return dict((seen.probe and seen.probe.tool or {}).get("outputSchema", {}))


def _fits_the_output_schema(seen: Exchange) -> str | None:
    if not seen.result or not _output_schema(seen):
        return None
    if seen.result.get("isError"):
        # The official SDKs catch such a result themselves, and send this refusal in its place.
        return next((text for text in _texts(seen) if "Output validation error" in text), None)
    if "structuredContent" not in seen.result:
        return "structuredContent is missing"
    return next(violations(_output_schema(seen), seen.result["structuredContent"]), None)


def _repeats_it_as_text(seen: Exchange) -> str | None:
    # FastMCP wraps a result that is no object, and shows it bare in the text.
    if "structuredContent" not in seen.result or "x-fastmcp-wrap-result" in _output_schema(seen):
        return None
    if seen.result["structuredContent"] in map(parse_json, _texts(seen)):
        return None
    return "no text block holds structuredContent as JSON"


def _names_the_field(seen: Exchange) -> str | None:
    field = seen.probe.field if seen.probe else ""
    is_named = any(field in text for text in _texts(seen))
    return None if is_named else f"the refusal does not mention {field}"


CHECKS: dict[str, Callable[[Exchange], str | None]] = {
    "fits the output schema": _fits_the_output_schema,
    "repeats it as text": _repeats_it_as_text,
    "names the field": _names_the_field,
}
"""Each gives what is wrong with one exchange, if anything."""


def _look(session: Session, view: View) -> str:
    result = session.ask(*view).result
    if "resources" in result:
        return json.dumps([resource.get("uri") for resource in result["resources"]])
    shown = result.get("contents", result.get("content"))
    return "" if shown is None else json.dumps(shown)


def _find_writer(session: Session, views: list[View], calls: list[Json]) -> Iterator[Exchange]:
    """Makes each call, and blames the first after which a view has changed and then stays still."""
    seen = [(view, _look(session, view)) for view in views]
    for params in calls:
        if not seen or params["name"] in session.slow:
            continue
        asked = session.ask("tools/call", params)
        for view, before in seen.copy():
            if (after := _look(session, view)) == before:
                continue
            seen.remove((view, before))
            time.sleep(CLOCK_TICK)
            if _look(session, view) == after:
                changed = view[1].get("uri") or view[1].get("name") or view[0]
                problem = f"is marked read-only, but {changed} changed when it was called"
                yield Exchange(asked.sent, asked.reply, f"{params['name']} {problem}")
                return


def _resource_views(session: Session) -> list[View]:
    reads = [("resources/read", probe.params) for probe in some_resources(session)]
    return [("resources/list", {}), *reads] if session.declares("resources") else []


def _watch_read_only_tools(session: Session) -> list[Exchange]:
    tools = list(filter(reads_only, callable_tools(session)))
    calls = [next(valid_calls(session, tool)).params for tool in tools]
    blamed = list(_find_writer(session, _resource_views(session), calls))
    # Data that no resource shows may still show in a tool that needs no arguments.
    for name in [tool["name"] for tool in tools if not tool["inputSchema"].get("required")][:2]:
        if not blamed and name not in session.slow:
            view = ("tools/call", {"name": name, "arguments": {}})
            blamed += _find_writer(
                session, [view], [each for each in calls if each["name"] != name]
            )
    return blamed


def _listen(session: Session) -> Iterator[Exchange]:
    def belongs(message: Json) -> bool:
        meta = message.get("params", {}).get("_meta", {})
        return LISTEN_ID in (message.get("id"), meta.get("io.modelcontextprotocol/subscriptionId"))

    uris = [probe.params["uri"] for probe in some_resources(session)]
    wanted = {"resourcesListChanged": True, "resourceSubscriptions": uris}
    sent = session.request("subscriptions/listen", {"notifications": wanted}, LISTEN_ID)
    session.unawaited.append(LISTEN_ID)
    session.connection.send(sent)
    reply = session.connection.take(belongs, session.timeout)
    yield Exchange(sent, reply, None if reply else "it was never acknowledged")


def _remember_resources(session: Session) -> list[Exchange]:
    session.watched = {repr(view): _look(session, view) for view in _resource_views(session)}
    return []


def _await_notice(session: Session, kind: str, views: list[View]) -> Iterator[Exchange]:
    """If any view has changed, one notice is enough: a server need not watch every resource."""
    method, uris = f"notifications/resources/{kind}", [params.get("uri") for _, params in views]

    def is_notice(message: Json) -> bool:
        return message.get("method") == method and message.get("params", {}).get("uri") in uris

    for view in views:
        now = _look(session, view)
        if not now or now == session.watched.get(repr(view)):
            continue
        notice = session.connection.take(is_notice, CLOCK_TICK)
        if not notice and now != _look(session, view):
            continue
        notice = notice or session.connection.take(is_notice, session.timeout)
        problem = f"{view[1].get('uri', 'the list of resources')} changed, but no {method} came"
        yield Exchange(reply=notice, problem=None if notice else problem)
        return


def _await_change_notices(session: Session) -> Iterator[Exchange]:
    views = _resource_views(session)
    if session.declares("resources.listChanged"):
        yield from _await_notice(session, "list_changed", views[:1])
    if session.declares("resources.subscribe"):
        yield from _await_notice(session, "updated", views[1:])


def _await_exit(session: Session) -> Iterator[Exchange]:
    connection, timeout = session.connection, min(session.timeout, EXIT_SECONDS)
    connection.end_input()
    if not connection.until(lambda: connection.ended, timeout):
        yield Exchange(problem=f"the server was still running {timeout} s after its input ended")


def _read_exit_code(session: Session) -> Iterator[Exchange]:
    if code := session.connection.process.returncode:
        yield Exchange(problem=f"the exit code is {code}")


SCRIPTS: dict[str, Callable[[Session], Iterable[Exchange]]] = {
    "watch read-only tools": _watch_read_only_tools,
    "listen": _listen,
    "remember resources": _remember_resources,
    "await change notices": _await_change_notices,
    "await exit": _await_exit,
    "read exit code": _read_exit_code,
}
"""Each holds a conversation of its own. An exchange that it gives may carry a problem."""
