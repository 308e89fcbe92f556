"""Kept for your files that import it. New code uses `tool`, `resource` and `prompt` from `mcp`."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from . import definitions
from .context import Context, Refusal
from .definitions import (
    Body,
    Changed,
    Completers,
    Content,
    ListResources,
    MaybeAwaitable,
    Page,
    Reply,
    Schema,
    Server,
    Stop,
    T,
    Watch,
    WatchList,
    text_block,
)
from .definitions import PromptArgument as Argument

__all__ = [
    "Argument",
    "Body",
    "Changed",
    "Completers",
    "Content",
    "Context",
    "MaybeAwaitable",
    "Page",
    "Prompt",
    "PromptEntry",
    "Refusal",
    "Reply",
    "Resource",
    "ResourceEntry",
    "Server",
    "Stop",
    "T",
    "Tool",
    "ToolEntry",
    "text_block",
]


@dataclass
class ToolEntry:
    title: str
    description: str
    annotations: Mapping[str, bool]
    input_schema: Schema
    output_schema: Schema


@dataclass
class ResourceEntry:
    uri: str
    title: str
    description: str
    mime_type: str | None = None


@dataclass
class PromptEntry:
    title: str
    description: str
    arguments: Mapping[str, Argument]


class Tool(definitions.Tool):
    def __init__(self, entry: ToolEntry, run: Callable[..., Any]) -> None:
        super().__init__(
            function=_taking_any_names(run, entry.input_schema.get("properties")),
            title=entry.title,
            description=entry.description,
            annotations=entry.annotations,
            input_schema={"type": "object", **entry.input_schema},
            output_schema={"type": "object", **entry.output_schema},
        )
        self.entry = entry
        self.run = run


class Resource(definitions.Resource):
    def __init__(
        self,
        entry: ResourceEntry,
        read: Callable[..., MaybeAwaitable[Body]],
        list: ListResources | None = None,
        complete: Completers | None = None,
        watch: Watch | None = None,
        watch_list: WatchList | None = None,
    ) -> None:
        super().__init__(
            function=_taking_any_names(read),
            uri=entry.uri,
            title=entry.title,
            description=entry.description,
            mime_type=entry.mime_type,
            external=False,
            list=list,
            complete=complete or {},
            watch=watch,
            watch_list=watch_list,
        )
        self.entry = entry
        self.read = read


class Prompt(definitions.Prompt):
    def __init__(
        self,
        entry: PromptEntry,
        get: Callable[..., MaybeAwaitable[list[Content]]],
        complete: Completers | None = None,
    ) -> None:
        super().__init__(
            function=_taking_any_names(get),
            title=entry.title,
            description=entry.description,
            arguments=entry.arguments,
            external=False,
            complete=complete or {},
        )
        self.entry = entry
        self.get = get


def _taking_any_names(
    function: Callable[..., Any], declared: Mapping[str, object] | None = None
) -> Callable[..., Any]:
    """These functions need no type hints, and get no argument that their schema does not name."""
    parameters = inspect.signature(function).parameters.values()
    spelling = {each.name[:-1]: each.name for each in parameters if each.name.endswith("_")}
    contexts = [each.name for each in parameters if each.annotation in (Context, "Context")]

    def call(request: Context, /, **arguments: object) -> Any:
        names = [name for name in arguments if declared is None or name in declared]
        named = {spelling.get(name, name): arguments[name] for name in names}
        return function(**named, **dict.fromkeys(contexts, request))

    return call
