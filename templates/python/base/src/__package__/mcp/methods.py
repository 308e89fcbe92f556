"""What the protocol's methods do with a server's tools, resources and prompts, in either era."""

import re
import traceback
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import TypeVar
from urllib.parse import unquote

from .calls import call, call_by_name
from .context import Context, Refusal
from .definitions import Resource, Server, object_schema, text_block
from .json_values import is_text
from .protocol import INTERNAL_ERROR, Params, RpcError, invalid_params, present
from .validation import check

Item = TypeVar("Item")
Method = Callable[[Params, Context], Awaitable[Params]]

MAX_COMPLETIONS = 100
MAX_PROBLEMS = 100


def concealed() -> str:
    """The client learns nothing of an unexpected error: its traceback goes to the log."""
    traceback.print_exc()
    return "The server failed unexpectedly. Its log has the details."


def arguments_of(params: Params) -> Params:
    arguments = params.get("arguments", {})
    if not isinstance(arguments, dict):
        raise invalid_params("arguments must be an object")
    return arguments


def find(items: Mapping[str, Item], kind: str, name: object) -> Item:
    if not isinstance(name, str):
        raise invalid_params(f"The {kind} must be named by a string")
    if name not in items:
        raise invalid_params(f"Unknown {kind}: {name}", name=name, known=list(items))
    return items[name]


def locate(server: Server, uri: object) -> tuple[Resource, dict[str, str]]:
    """The resource that a URI belongs to, with the values of its template's variables."""
    if not is_text(uri):
        raise invalid_params("uri must be text")
    for resource in server.resources.values():
        pattern = re.sub(r"\\{(\w+)\\}", r"(?P<\1>[^/]+)", re.escape(resource.uri))
        pattern = re.sub(r"\\{\\\+(\w+)\\}", r"(?P<\1>.+)", pattern)
        if match := re.fullmatch(pattern, uri, re.DOTALL):
            try:
                return resource, {name: _decode(text) for name, text in match.groupdict().items()}
            except ValueError:
                raise invalid_params(f"Malformed percent-encoding in {uri}", uri=uri) from None
    raise invalid_params(f"Resource not found: {uri}", uri=uri)


def _decode(text: str) -> str:
    if re.search("%(?![0-9A-Fa-f]{2})", text):
        raise ValueError(text)
    return unquote(text, errors="strict")


def _describe(name: str, resource: Resource) -> Params:
    entry = resource
    return present(
        name=name, title=entry.title, description=entry.description, mimeType=entry.mime_type
    )


async def _list_resources(server: Server, params: Params, context: Context) -> Params:
    """A cursor is a resource's position in the table, a colon, and that resource's own cursor."""
    table = list(server.resources.items())
    cursor = None
    first = 0
    if "cursor" in params:
        match = re.fullmatch("([0-9]{1,9}):(.+)", str(params["cursor"]), re.DOTALL)
        if not match or int(match[1]) >= len(table) or not table[int(match[1])][1].list:
            raise invalid_params("Unknown cursor")
        first, cursor = int(match[1]), match[2]
    listed: list[Params] = []
    for index, (name, resource) in enumerate(table[first:], first):
        if "{" not in resource.uri:
            listed.append({"uri": resource.uri, **_describe(name, resource)})
        if resource.list:
            page = await call(resource.list, cursor if index == first else None)
            listed += [present(mimeType=resource.mime_type) | item for item in page["items"]]
            if page.get("nextCursor"):
                return {"resources": listed, "nextCursor": f"{index}:{page['nextCursor']}"}
    return {"resources": listed}


async def _list_templates(server: Server, params: Params, context: Context) -> Params:
    templates = [
        {"uriTemplate": resource.uri, **_describe(name, resource)}
        for name, resource in server.resources.items()
        if "{" in resource.uri
    ]
    return {"resourceTemplates": templates}


async def _read_resource(server: Server, params: Params, context: Context) -> Params:
    resource, variables = locate(server, params.get("uri"))
    body = await call_by_name(resource.function, variables, context)
    if isinstance(body, str):
        body = {"text": body}
    return {"contents": [present(uri=params["uri"], mimeType=resource.mime_type) | body]}


async def _list_prompts(server: Server, params: Params, context: Context) -> Params:
    prompts = [
        {
            "name": name,
            "title": prompt.title,
            "description": prompt.description,
            "arguments": [{"name": key, **each} for key, each in prompt.arguments.items()],
        }
        for name, prompt in server.prompts.items()
    ]
    return {"prompts": prompts}


async def _get_prompt(server: Server, params: Params, context: Context) -> Params:
    prompt = find(server.prompts, "prompt", params.get("name"))
    schema = object_schema(
        {name: {"type": "string"} for name in prompt.arguments},
        [name for name, argument in prompt.arguments.items() if argument["required"]],
    )
    problems: list[str] = []
    given = params.get("arguments")
    arguments = check(schema, {} if given is None else given, problems)
    if problems:
        raise invalid_params("; ".join(problems), problems=problems)
    blocks = await call_by_name(prompt.function, arguments, context)
    if isinstance(blocks, str):
        blocks = [text_block(blocks)]
    messages = [{"role": "user", "content": block} for block in blocks]
    return {"description": prompt.description, "messages": messages}


async def _complete(server: Server, params: Params, context: Context) -> Params:
    match params:
        case {"ref": dict(ref), "argument": {"name": str(name), "value": str(typed)}}:
            if ref.get("type") == "ref/prompt":
                completers = find(server.prompts, "prompt", ref.get("name")).complete
            else:
                by_uri = {each.uri: each for each in server.resources.values()}
                completers = find(by_uri, "resource template", ref.get("uri")).complete
            can_complete = name in completers and is_text(typed)
            values = await call(completers[name], typed) if can_complete else []
            has_more = len(values) > MAX_COMPLETIONS
            return {"completion": {"values": values[:MAX_COMPLETIONS], "hasMore": has_more}}
    raise invalid_params("ref, argument.name and argument.value are required")


def capabilities_of(server: Server) -> Params:
    """Only what the server really has. Tools are always there."""
    resources, prompts = server.resources.values(), server.prompts.values()
    capabilities: Params = {"tools": {"listChanged": False}}
    if resources:
        capabilities["resources"] = {
            "subscribe": any(resource.watch for resource in resources),
            "listChanged": any(resource.watch_list for resource in resources),
        }
    if prompts:
        capabilities["prompts"] = {"listChanged": False}
    if any(each.complete for each in resources) or any(each.complete for each in prompts):
        capabilities["completions"] = {}
    return capabilities


_BY_CAPABILITY = {
    "resources": {
        "resources/list": _list_resources,
        "resources/templates/list": _list_templates,
        "resources/read": _read_resource,
    },
    "prompts": {"prompts/list": _list_prompts, "prompts/get": _get_prompt},
    "completions": {"completion/complete": _complete},
}


async def _guarded(method: Method, params: Params, context: Context) -> Params:
    try:
        return await method(params, context)
    except RpcError:
        raise
    except Refusal as refusal:
        raise invalid_params(str(refusal), **present(uri=params.get("uri"))) from None
    except Exception:
        raise RpcError(INTERNAL_ERROR, concealed()) from None


def methods_of(server: Server) -> dict[str, Method]:
    """The methods for resources, prompts and completion that the server's capabilities promise."""
    return {
        name: partial(_guarded, partial(method, server))
        for capability in capabilities_of(server)
        for name, method in _BY_CAPABILITY.get(capability, {}).items()
    }
