"""Finds, describes and runs the operations of an API that has too many for a tool each."""

import json
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, NotRequired, TypedDict

from ...mcp import (
    ADDITIVE,
    DESTRUCTIVE,
    DESTRUCTIVE_IDEMPOTENT,
    READ_ONLY,
    Context,
    Item,
    Refusal,
    Schema,
    check_allowed,
    check_arguments,
    is_allowed,
    object_schema,
    open_world,
    to_json,
)
from .. import REPLY_FIELDS, ApiReply, Arguments, CallApi, Effect, Endpoint
from .ranking import Indexed, Listing, SearchIndex, rank

__all__ = ["Catalog", "Description", "DescriptionWithReply", "Listing", "Matches"]

MAX_BARRED = 3

RUNNERS = {
    "read": ("read", "only reads"),
    "add": ("write", "adds data"),
    "change": ("write", "changes data"),
    "delete": ("delete", "deletes data"),
}
"""Each tool runs only the operations of its effects, so that its hints are true."""


class Entry(TypedDict):
    """One line of operations.jsonl."""

    name: str
    effect: Effect
    description: str
    endpoint: Endpoint
    arguments: dict[str, Schema]
    required: list[str]
    replyFields: NotRequired[list[str]]


class Description(TypedDict):
    name: str
    method: str
    path: str
    description: str
    tool: Annotated[str, "The tool that runs it"]
    inputSchema: dict[str, Any]


class _OfReply(TypedDict):
    replyFields: NotRequired[Annotated[list[str], "What reply_fields can name"]]


class DescriptionWithReply(Description, _OfReply):
    pass


class Matches(TypedDict):
    items: list[Listing]
    note: NotRequired[str]


def _item_of(name: str, effect: Effect, method: str) -> Item:
    """An operation as the owner's `allow` sees it, with the hints that a tool for it would have."""
    changing = DESTRUCTIVE_IDEMPOTENT if method in ("PUT", "DELETE") else DESTRUCTIVE
    hints = {"read": READ_ONLY, "add": ADDITIVE}.get(effect, changing)
    return Item("operation", name, open_world(hints))


def _is_visible(operation: Indexed) -> bool:
    return is_allowed(_item_of(operation["name"], operation["effect"], operation["method"]))


def _listing_of(found: Indexed) -> Listing:
    name, method, path, summary = found["name"], found["method"], found["path"], found["summary"]
    return {"name": name, "method": method, "path": path, "summary": summary}


def _note_on(barred: list[Indexed]) -> str:
    named = ", ".join(f"{each['name']} (--access {each['needs']})" for each in barred[:MAX_BARRED])
    return f"This server's access level leaves out {named}. Only its owner can raise that."


def _input_schema_of(entry: Entry) -> Schema:
    return object_schema(entry["arguments"] | {"reply_fields": REPLY_FIELDS}, entry["required"])


class Catalog:
    """`prefix` starts the names of its tools. `folder` holds its two files."""

    def __init__(self, *, prefix: str, folder: Path, call_api: CallApi) -> None:
        self._prefix = prefix
        self._folder = folder
        self._call_api = call_api

    def find_matches(self, query: str, limit: int) -> Matches:
        """The best first, with a note on any good match that the access level leaves out."""
        served, barred = rank(query, self._index, _is_visible)
        items = [_listing_of(operation) for operation in served[:limit]]
        return {"items": items, "note": _note_on(barred)} if barred else {"items": items}

    def search_operations(self, query: str, limit: int) -> list[Listing]:
        return self.find_matches(query, limit)["items"]

    def describe_operation(self, name: str) -> Description:
        entry = self._find_entry(name)
        endpoint = entry["endpoint"]
        return {
            "name": name,
            "method": endpoint["method"],
            "path": endpoint["path"],
            "description": entry["description"],
            "tool": self._tool_for(entry),
            "inputSchema": _input_schema_of(entry),
        }

    def describe_with_reply(self, name: str) -> DescriptionWithReply:
        fields = self._find_entry(name).get("replyFields")
        reply: _OfReply = {"replyFields": fields} if fields else {}
        return {**self.describe_operation(name), **reply}

    def check_call(self, tool_name: str, name: str, given: Arguments) -> tuple[Endpoint, Arguments]:
        """Refuses an operation that is not for this tool, and arguments that it does not take."""
        entry = self._find_entry(name)
        endpoint = entry["endpoint"]
        if self._tool_for(entry) != tool_name:
            _, verb = RUNNERS[entry["effect"]]
            what = f"{name} is a {endpoint['method']} operation that {verb}"
            raise Refusal(f"{what}. Run it with {self._tool_for(entry)}.")
        return endpoint, check_arguments(_input_schema_of(entry), given)

    def run_operation(
        self, tool_name: str, name: str, arguments: Arguments, context: Context
    ) -> ApiReply:
        endpoint, checked = self.check_call(tool_name, name, arguments)
        return self._call_api(endpoint, checked, context)

    @cached_property
    def _index(self) -> SearchIndex:
        index: SearchIndex = json.loads((self._folder / "search-index.json").read_bytes())
        return index

    @cached_property
    def _lines(self) -> list[bytes]:
        return (self._folder / "operations.jsonl").read_bytes().splitlines()

    def _tool_for(self, entry: Entry) -> str:
        tool, _ = RUNNERS[entry["effect"]]
        return f"{self._prefix}_{tool}"

    def _find_entry(self, name: str) -> Entry:
        # A large API has megabytes of these, so only the one line is parsed.
        start = f'{{"name":{to_json(name)},'.encode()
        for line in self._lines:
            if line.startswith(start):
                entry: Entry = json.loads(line)
                check_allowed(_item_of(name, entry["effect"], entry["endpoint"]["method"]))
                return entry

        matches = self.find_matches(name, 3)
        similar = [operation["name"] for operation in matches["items"]]
        hint = f" The closest are {', '.join(similar)}." if similar else ""
        hint += f" {matches['note']}" if "note" in matches else ""
        advice = f"Find one with {self._prefix}_search.{hint}"
        raise Refusal(f"This server has no operation {name}. {advice}")
