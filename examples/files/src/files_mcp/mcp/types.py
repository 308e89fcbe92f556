"""What a server is made of. The logic needs nothing else from this folder.

A tool's `run`, a resource's `read` and a prompt's `get` receive their arguments by name. A
parameter may end in an underscore (`from_` receives `from`), and one of type `Context` receives
the request's context. Any function but a watcher may be `async`; a plain one runs in a thread.
"""

import threading
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Generic, NotRequired, TypeAlias, TypedDict, TypeVar

from .schema import Schema

T = TypeVar("T")
MaybeAwaitable: TypeAlias = T | Awaitable[T]

Body = dict[str, str]
"""What a resource holds: `text`, or `blob` in base64, and perhaps its `mimeType`."""
Content = dict[str, Any]
"""A content block of the protocol: text, image, audio, resource or resource_link."""
Completers = Mapping[str, Callable[[str], MaybeAwaitable[list[str]]]]
Changed = Callable[[], None]
Stop = Callable[[], None]


class Refusal(Exception):
    """An expected failure. The model reads its message, so say what to do instead."""


class Context:
    """A request in flight. Its methods may be used from any thread."""

    def __init__(self, report: Callable[[float, float | None, str | None], object]) -> None:
        self.cancelled = threading.Event()
        """Set when the client cancels the request. An `async` function is cancelled as well."""
        self._report = report
        self._hooks: list[Callable[[], object]] = []
        self._lock = threading.Lock()

    def progress(self, done: float, total: float | None = None, message: str | None = None) -> None:
        if not self.cancelled.is_set():
            self._report(done, total, message)

    @contextmanager
    def on_cancel(self, interrupt: Callable[[], object]) -> Iterator[None]:
        """Calls `interrupt`, which must be quick, if the request is cancelled inside the block."""
        with self._lock:
            if self.cancelled.is_set():
                raise Refusal("The request was cancelled.")
            self._hooks.append(interrupt)
        try:
            yield
        finally:
            with self._lock:
                self._hooks.remove(interrupt)

    def cancel(self) -> None:
        with self._lock:
            self.cancelled.set()
            for interrupt in self._hooks:
                interrupt()


def text_block(text: str) -> Content:
    return {"type": "text", "text": text}


@dataclass
class Reply(Generic[T]):
    """A tool's result with content blocks, such as an image, that follow its text."""

    data: T
    content: list[Content]


class Page(TypedDict, Generic[T]):
    items: list[T]
    nextCursor: NotRequired[str]


@dataclass
class ToolEntry:
    title: str
    description: str
    annotations: Mapping[str, bool]
    input_schema: Schema
    output_schema: Schema


@dataclass
class Tool:
    entry: ToolEntry
    run: Callable[..., MaybeAwaitable[Mapping[str, object] | Reply[Any]]]


@dataclass
class ResourceEntry:
    uri: str
    """A fixed URI, or a template with `{name}` or, to match slashes too, `{+name}`."""
    title: str
    description: str
    mime_type: str | None = None


@dataclass
class Resource:
    entry: ResourceEntry
    read: Callable[..., MaybeAwaitable[Body]]
    list: Callable[[str | None], MaybeAwaitable[Page[dict[str, str]]]] | None = None
    """Given a cursor, a page of items with `uri`, `name` and perhaps `mimeType`."""
    complete: Completers = field(default_factory=dict)
    watch: Callable[[dict[str, str], Changed], Stop] | None = None
    """Watchers start in the event loop, so they must be quick. Any thread may report a change."""
    watch_list: Callable[[Changed], Stop] | None = None


class Argument(TypedDict):
    description: str
    required: bool


@dataclass
class PromptEntry:
    title: str
    description: str
    arguments: Mapping[str, Argument]


@dataclass
class Prompt:
    entry: PromptEntry
    get: Callable[..., MaybeAwaitable[list[Content]]]
    complete: Completers = field(default_factory=dict)


@dataclass
class Server:
    name: str
    version: str
    instructions: str
    tools: Mapping[str, Tool]
    resources: Mapping[str, Resource]
    prompts: Mapping[str, Prompt]
