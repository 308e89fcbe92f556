"""The sources that a case can name in "each": requests derived from what the server lists."""

import re
from collections.abc import Callable, Iterable, Iterator

from .connection import Json
from .schema import invalid_values, required_arguments, sample
from .session import Probe, Session


def _hint(tool: Json, name: str) -> object:
    return tool.get("annotations", {}).get(name)


def reads_only(tool: Json) -> bool:
    return _hint(tool, "readOnlyHint") is True


def _only_adds(tool: Json) -> bool:
    return not reads_only(tool) and _hint(tool, "destructiveHint") is False


def callable_tools(session: Session) -> list[Json]:
    """Scratch data protects nothing outside the server, so a tool must say that it stays inside.

    A call goes by name, so a name is safe only if every tool that has it is.
    """
    tools = session.lists["tools"]
    barred = {tool["name"] for tool in tools if _hint(tool, "openWorldHint") is not False}
    return [tool for tool in tools if tool["name"] not in barred]


def some_resources(session: Session) -> list[Probe]:
    uris = [resource["uri"] for resource in session.lists["resources"]]
    return [Probe({"uri": uri}, uri) for uri in dict.fromkeys(uris[:5] + uris[-5:])]


def _completed(session: Session, name: str) -> str | None:
    """A real value that the server offered as a completion for an argument of this name."""
    for exchange in session.log:
        values = exchange.result.get("completion", {}).get("values")
        if values and exchange.sent["params"]["argument"]["name"] == name:
            return str(values[0])
    return None


def _call(tool: Json, arguments: Json, how: str = "", field: str = "") -> Probe:
    return Probe({"name": tool["name"], "arguments": arguments}, tool["name"] + how, tool, field)


def valid_calls(session: Session, tool: Json) -> Iterator[Probe]:
    """The required arguments alone, then with each optional one and several values of each enum."""
    fields = tool["inputSchema"].get("properties", {})
    base = required_arguments(tool["inputSchema"])
    for name, schema in fields.items():
        # Only a tool that reads is aimed at data that was there before.
        is_free_text = schema.get("type") == "string" and "examples" not in schema
        if reads_only(tool) and name in base and is_free_text:
            base[name] = _completed(session, name) or base[name]
    yield _call(tool, base)
    for name, schema in fields.items():
        for value in schema.get("enum", [] if name in base else [sample(schema)])[:5]:
            yield _call(tool, {**base, name: value})


def _calls(session: Session, wanted: Callable[[Json], bool]) -> list[Probe]:
    tools = filter(wanted, callable_tools(session))
    return [probe for tool in tools for probe in valid_calls(session, tool)]


def _calls_that_add(session: Session) -> list[Probe]:
    """There and back, so that a record can refer to one whose tool is listed after its own."""
    calls = _calls(session, _only_adds)
    return calls + calls[::-1]


def _invalid_calls(session: Session) -> Iterator[Probe]:
    for tool in callable_tools(session):
        base = required_arguments(tool["inputSchema"])
        for field, schema in tool["inputSchema"].get("properties", {}).items():
            for why, value in invalid_values(schema):
                yield _call(tool, {**base, field: value}, f" with {field} {why}", field)
            if field in base and "default" not in schema:
                rest = {name: value for name, value in base.items() if name != field}
                yield _call(tool, rest, f" with {field} left out though required", field)


def _calls_with_an_unknown_field(session: Session) -> Iterator[Probe]:
    for tool in callable_tools(session):
        if tool["inputSchema"].get("additionalProperties") is False:
            yield _call(tool, {**required_arguments(tool["inputSchema"]), "no_such_field": 1})


def _prompts(session: Session) -> Iterator[Probe]:
    for prompt in session.lists["prompts"]:
        names = [argument["name"] for argument in prompt.get("arguments", [])]
        arguments = {name: _completed(session, name) or "1" for name in names}
        yield Probe({"name": prompt["name"], "arguments": arguments}, prompt["name"])


def _prompts_without_arguments(session: Session) -> Iterator[Probe]:
    for prompt in session.lists["prompts"]:
        if any(argument.get("required") for argument in prompt.get("arguments", [])):
            yield Probe({"name": prompt["name"], "arguments": {}}, prompt["name"])


def _arguments_to_complete(session: Session) -> Iterator[Probe]:
    def complete(ref: Json, name: str) -> Probe:
        about = f"{name} of {ref.get('name') or ref['uri']}"
        return Probe({"ref": ref, "argument": {"name": name, "value": ""}}, about)

    for prompt in session.lists["prompts"]:
        for argument in prompt.get("arguments", []):
            yield complete({"type": "ref/prompt", "name": prompt["name"]}, argument["name"])
    for template in session.lists["resourceTemplates"]:
        for name in re.findall(r"\{\W?(\w+)", template["uriTemplate"]):
            yield complete({"type": "ref/resource", "uri": template["uriTemplate"]}, name)


PROBES: dict[str, Callable[[Session], Iterable[Probe]]] = {
    "call that adds": _calls_that_add,
    "call that reads": lambda session: _calls(session, reads_only),
    "call that writes": lambda session: _calls(session, lambda tool: not reads_only(tool)),
    "invalid call": _invalid_calls,
    "call with an unknown field": _calls_with_an_unknown_field,
    "resource": some_resources,
    "prompt": _prompts,
    "prompt without its arguments": _prompts_without_arguments,
    "argument to complete": _arguments_to_complete,
}
