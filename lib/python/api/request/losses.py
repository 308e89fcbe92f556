"""Refuses arguments of which a request would lose or spoil a part."""

from ...mcp import Refusal
from ...mcp.json_values import MAX_SAFE_INTEGER
from ..endpoint import Arguments, Endpoint
from ..reply.cut import CUT_MARK
from ..reply.hiding import HIDDEN_MARK


def _leaves_of(value: object) -> list[object]:
    if not isinstance(value, dict | list):
        return [value]
    items = value.values() if isinstance(value, dict) else value
    return [leaf for item in items for leaf in _leaves_of(item)]


def _is_rounded(value: object) -> bool:
    """Past 2^53 an integer arrives as a rounded float. A short one, such as 6e23, is as written."""
    if not isinstance(value, float) or abs(value) <= MAX_SAFE_INTEGER:
        return False
    return abs(value) < 1e20 or float(f"{value:.15g}") != value


def _refuse_undeclared(endpoint: Endpoint, arguments: Arguments) -> None:
    declared = [*endpoint.get("parameters", {}), "reply_fields"]
    for name in arguments:
        if name not in declared and not (name == "body" and "body" in endpoint):
            route = f"{endpoint['method']} {endpoint['path']}"
            raise Refusal(f"{route} declares no argument {name}, so it cannot send it.")


def _refuse_vanishing(endpoint: Endpoint, arguments: Arguments, is_write: bool) -> None:
    """A URL has no way to write an empty list, and a write without its filter may hit everything."""
    for name, parameter in endpoint.get("parameters", {}).items():
        value = arguments.get(name)
        is_empty = "mediaType" not in parameter and not _leaves_of(value)
        if parameter.get("required") and (is_empty or value is None):
            raise Refusal(f"{name} is required, and must not be empty.")
        if is_write and is_empty:
            raise Refusal(
                f"{name} is empty, which cannot be sent. Give it a value, or leave it out."
            )


def _refuse_spoilt(name: str, value: object, is_write: bool) -> None:
    for leaf in _leaves_of(value):
        if _is_rounded(leaf):
            raise Refusal(
                f"{name} holds a number too long to keep its digits. Give it as a string."
            )
        for mark in (HIDDEN_MARK, CUT_MARK):
            if is_write and isinstance(leaf, str) and mark in leaf:
                raise Refusal(
                    f'{name} holds "{mark}", which this server put in place of the real value. '
                    "Sending it would overwrite that value, so leave the field out or give it in full."
                )


def refuse_losses(endpoint: Endpoint, arguments: Arguments, is_write: bool) -> None:
    _refuse_undeclared(endpoint, arguments)
    _refuse_vanishing(endpoint, arguments, is_write)
    for name, value in arguments.items():
        _refuse_spoilt(name, value, is_write)
