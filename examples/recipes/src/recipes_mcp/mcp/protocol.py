"""JSON-RPC as the Model Context Protocol uses it, and the rules that hold for every request."""

from typing import Any, NamedTuple

Id = str | int
Params = dict[str, Any]

MODERN_VERSION = "2026-07-28"
LEGACY_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
SUBSCRIPTION_KEY = "io.modelcontextprotocol/subscriptionId"
SERVER_KEY = "io.modelcontextprotocol/serverInfo"
CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities"

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
UNSUPPORTED_VERSION = -32022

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
    return RpcError(METHOD_NOT_FOUND, f"Method not found: {method}")


def envelope_of(method: str) -> Params:
    """What a modern result has beside its content and the server's name."""
    if method.endswith("/list") or method in ("server/discover", "resources/read"):
        return {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
    return {"resultType": "complete"}


def is_id(value: object) -> bool:
    return type(value) in (str, int)


def is_modern(params: Params) -> bool:
    return VERSION_KEY in params.get("_meta", {})


def cancelled_id(message: Message) -> Id | None:
    """The request that this message cancels, if it does."""
    id = message.params.get("requestId")
    is_cancellation = message.id is None and message.method == "notifications/cancelled"
    return id if is_cancellation and is_id(id) else None


def check_request(method: str, params: object) -> None:
    """Raises what is wrong with a request before its method is looked at."""
    if not isinstance(params, dict):
        raise invalid_params("params must be an object")
    meta = params.get("_meta", {})
    if not isinstance(meta, dict):
        raise invalid_params("_meta must be an object")
    if not is_id(meta.get("progressToken", 0)):
        raise invalid_params("progressToken must be a string or an integer")
    if "cursor" in params and method in _UNPAGED_LISTS:
        raise invalid_params("Unknown cursor")
    if VERSION_KEY not in meta:
        return
    requested = meta[VERSION_KEY]
    if not isinstance(requested, str):
        raise invalid_params(f"{VERSION_KEY} must be a string")
    if not isinstance(meta.get(CAPABILITIES_KEY), dict):
        raise invalid_params(f"_meta needs {CAPABILITIES_KEY}")
    if requested != MODERN_VERSION:
        data = {"supported": [MODERN_VERSION], "requested": requested}
        raise RpcError(UNSUPPORTED_VERSION, f"Unsupported protocol version: {requested}", data)
