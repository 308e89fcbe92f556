"""The operations that this server offers, one on each line of operations.jsonl."""

import json
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypedDict

from ..mcp import Context, Refusal, Schema, check_arguments, object_schema, to_json
from . import REPLY_FIELDS, ApiReply, Arguments, Endpoint, call_api
from .search import search_operations

OPERATIONS_FILE = Path(__file__).with_name("operations.jsonl")

TOOL_FOR = {
    "GET": "api_read",
    "HEAD": "api_read",
    "POST": "api_write",
    "PUT": "api_write",
    "PATCH": "api_write",
    "DELETE": "api_delete",
}
"""Each tool runs only these methods, so that its hints are true."""

OperationName = Annotated[str, "The operation's name, from api_search", {"maxLength": 200}]
OperationArguments = Annotated[
    dict[str, Any] | None, "What the operation's inputSchema asks for; see api_describe"
]


class Operation(TypedDict):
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


@cache
def _read_lines() -> list[bytes]:
    return OPERATIONS_FILE.read_bytes().splitlines()


def _find_operation(name: str) -> Operation:
    # A large API has megabytes of these, so only the one line is parsed.
    start = f'{{"name":{to_json(name)},'.encode()
    for line in _read_lines():
        if line.startswith(start):
            operation: Operation = json.loads(line)
            return operation

    similar = [operation["name"] for operation in search_operations(name, 3)]
    hint = f" The closest are {', '.join(similar)}." if similar else ""
    raise Refusal(f"This server has no operation {name}. Find one with api_search.{hint}")


def _input_schema_of(operation: Operation) -> Schema:
    properties = operation["arguments"] | {"reply_fields": REPLY_FIELDS}
    return object_schema(properties, operation["required"])


def describe_operation(name: str) -> Description:
    operation = _find_operation(name)
    endpoint = operation["endpoint"]
    return {
        "name": name,
        "method": endpoint["method"],
        "path": endpoint["path"],
        "description": operation["description"],
        "tool": TOOL_FOR[endpoint["method"]],
        "inputSchema": _input_schema_of(operation),
    }


def run_operation(tool_name: str, name: str, arguments: Arguments, context: Context) -> ApiReply:
    """Runs an operation, if it is of the kind that `tool_name` stands for."""
    operation = _find_operation(name)
    method = operation["endpoint"]["method"]
    if TOOL_FOR[method] != tool_name:
        raise Refusal(f"{name} is a {method} operation. Run it with {TOOL_FOR[method]}.")

    checked = check_arguments(_input_schema_of(operation), arguments)
    return call_api(operation["endpoint"], checked, context)
