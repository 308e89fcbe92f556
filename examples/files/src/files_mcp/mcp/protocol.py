"""JSON-RPC as the Model Context Protocol uses it, and the rules that hold for every request."""

import traceback
from typing import Any, NamedTuple

from .context import Refusal
from .json_values import MAX_ECHO_LENGTH, shorten

Id = str | int
Params = dict[str, Any]

MODERN_VERSION = "2026-07-28"
LEGACY_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")

VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
SUBSCRIPTION_KEY = "io.modelcontextprotocol/subscriptionId"
SERVER_KEY = "io.modelcontextprotocol/serverInfo"
CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities"
EXTERNAL_KEY = "create-mcp-server/external"

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
UNSUPPORTED_VERSION = -32022

MAX_NAME_LENGTH = 16_384
"""For a method, a name or a URI, any of which an answer may repeat."""
MAX_REFUSAL_LENGTH = 16_000

_UNPAGED_LISTS = ("tools/list", "prompts/list", "resources/templates/list")


class Message(NamedTuple):
    id: Id | None
    """None for a notification."""
    method: str
    params: Params


class RpcError(Exception):
    def __init__(self, code: int, message: str, data: object = None) -> None:
        super().__init__(message)
        self.code = code
        self.data = data

    def response(self, id: Id | None = None) -> Params:
        return present(id=id, error=present(code=self.code, message=str(self), data=self.data))


def present(**fields: object) -> Params:
    """The protocol leaves out what is absent; it never sends null for it."""
    return {name: value for name, value in fields.items() if value is not None}


def invalid_params(message: str, **data: object) -> RpcError:
    return RpcError(INVALID_PARAMS, message, data or {"problems": [message]})


def unknown_method(method: str) -> RpcError:
    return RpcError(METHOD_NOT_FOUND, f"Method not found: {shorten(method)}")


def explain_to_client(error: BaseException) -> str:
    """A Refusal is meant for the client. Any other error goes only to the log."""
    if isinstance(error, Refusal):
        return shorten(str(error), MAX_REFUSAL_LENGTH)
    traceback.print_exception(error)
    return "The server failed unexpectedly. Its log has the details."


def envelope_of(method: str) -> Params:
    """What a modern result has beside its content and the server's name."""
    if method.endswith("/list") or method in ("server/discover", "resources/read"):
        return {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
    return {"resultType": "complete"}


def is_id(value: object) -> bool:
    return type(value) in (str, int)


def id_of(value: object) -> Id | None:
    """The id under which to answer some JSON, which may be no proper request."""
    id = value.get("id") if isinstance(value, dict) else None
    return id if is_id(id) else None


def is_response(value: object) -> bool:
    if not isinstance(value, dict):
        return False
    return "method" not in value and ("result" in value or "error" in value)


def is_modern(params: Params) -> bool:
    return VERSION_KEY in params.get("_meta", {})


def cancelled_id(message: Message) -> Id | None:
    """The request that this message cancels, if it does."""
    id = message.params.get("requestId")
    is_cancellation = message.id is None and message.method == "notifications/cancelled"
    return id if is_cancellation and is_id(id) else None


def to_message(value: object) -> Message:
    """Raises what is wrong with a request, whatever its method."""
    match value:
        case {"jsonrpc": "2.0", "method": str(method), **rest} if is_id(rest.get("id", 0)):
            message = Message(id_of(rest), method, _to_params(rest.get("params")))
        case _:
            raise RpcError(INVALID_REQUEST, "A message must be one JSON-RPC 2.0 request")

    _check_meta(message.params.get("_meta", {}))
    _check_name_lengths(message)
    if "cursor" in message.params and method in _UNPAGED_LISTS:
        raise invalid_params("Unknown cursor")
    return message


def check_version(params: Params) -> None:
    requested = params.get("_meta", {}).get(VERSION_KEY, MODERN_VERSION)
    if requested != MODERN_VERSION:
        data = {"supported": [MODERN_VERSION], "requested": requested}
        raise RpcError(UNSUPPORTED_VERSION, f"Unsupported protocol version: {requested}", data)


def _to_params(value: object) -> Params:
    """Some clients send null, or an empty cursor, for what they mean to leave out."""
    if value is None:
        return {}
    if not isinstance(value, dict):
        raise invalid_params("params must be an object")
    params = {name: member for name, member in value.items() if member is not None}
    if params.get("cursor") == "":
        del params["cursor"]
    return params


def _check_meta(meta: object) -> None:
    if not isinstance(meta, dict):
        raise invalid_params("_meta must be an object")
    if not is_id(meta.get("progressToken", 0)):
        raise invalid_params("progressToken must be a string or an integer")
    if VERSION_KEY not in meta:
        return
    if not isinstance(meta[VERSION_KEY], str) or len(meta[VERSION_KEY]) > MAX_ECHO_LENGTH:
        raise invalid_params(f"{VERSION_KEY} must be a string such as {MODERN_VERSION}")
    if not isinstance(meta.get(CAPABILITIES_KEY), dict):
        raise invalid_params(f"_meta needs {CAPABILITIES_KEY}")


def _check_name_lengths(message: Message) -> None:
    params = message.params
    names = [message.method, params.get("name"), params.get("uri")]
    if isinstance(params.get("ref"), dict):
        names += params["ref"].values()
    if message.method == "prompts/get" and isinstance(params.get("arguments"), dict):
        names.append(",".join(params["arguments"]))

    if any(isinstance(name, str) and len(name) > MAX_NAME_LENGTH for name in names):
        raise invalid_params(f"A name or URI may have {MAX_NAME_LENGTH} characters")
