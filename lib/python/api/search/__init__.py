"""Finds, describes and runs the operations of an API that has too many for a tool each."""

import json
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, TypedDict

from ...mcp import Context, Refusal, Schema, check_arguments, object_schema, to_json
from .. import REPLY_FIELDS, ApiReply, Arguments, CallApi, Endpoint, effect_of
from .ranking import Listing, SearchIndex, rank

__all__ = ["Catalog", "Description", "Listing"]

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
    description: str
    endpoint: Endpoint
    arguments: dict[str, Schema]
    required: list[str]


class Description(TypedDict):
    name: str
    method: str
    path: str
    description: str
    tool: Annotated[str, "The tool that runs it"]
    inputSchema: dict[str, Any]


def _input_schema_of(entry: Entry) -> Schema:
    return object_schema(entry["arguments"] | {"reply_fields": REPLY_FIELDS}, entry["required"])


class Catalog:
    """`prefix` starts the names of its tools. `folder` holds its two files."""

    def __init__(self, *, prefix: str, folder: Path, call_api: CallApi) -> None:
        self._prefix = prefix
        self._folder = folder
        self._call_api = call_api

    def search_operations(self, query: str, limit: int) -> list[Listing]:
        """The best first."""
        return rank(query, self._index)[:limit]

    def describe_operation(self, name: str) -> Description:
        entry = self._find_entry(name)
        endpoint = entry["endpoint"]
        return {
            "name": name,
            "method": endpoint["method"],
            "path": endpoint["path"],
            "description": entry["description"],
            "tool": self._tool_for(endpoint),
            "inputSchema": _input_schema_of(entry),
        }

    def check_call(self, tool_name: str, name: str, given: Arguments) -> tuple[Endpoint, Arguments]:
        """Refuses an operation that is not for this tool, and arguments that it does not take."""
        entry = self._find_entry(name)
        endpoint = entry["endpoint"]
        if self._tool_for(endpoint) != tool_name:
            _, verb = RUNNERS[effect_of(endpoint)]
            what = f"{name} is a {endpoint['method']} operation that {verb}"
            raise Refusal(f"{what}. Run it with {self._tool_for(endpoint)}.")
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

    def _tool_for(self, endpoint: Endpoint) -> str:
        tool, _ = RUNNERS[effect_of(endpoint)]
        return f"{self._prefix}_{tool}"

    def _find_entry(self, name: str) -> Entry:
        # A large API has megabytes of these, so only the one line is parsed.
        start = f'{{"name":{to_json(name)},'.encode()
        for line in self._lines:
            if line.startswith(start):
                entry: Entry = json.loads(line)
                return entry

        similar = [operation["name"] for operation in self.search_operations(name, 3)]
        hint = f" The closest are {', '.join(similar)}." if similar else ""
        advice = f"Find one with {self._prefix}_search.{hint}"
        raise Refusal(f"This server has no operation {name}. {advice}")
