"""The arguments, and the fields of a body, through which a request can name a page."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from ..fetch import Call
from ..request.styles import text_of
from .clues import plain_name

Role = Literal["page", "offset", "start", "limit", "last_id", "first_id", "cursor"]

ROLES: dict[Role, str] = {
    "page": "(current)?page(number|num|no|index)?",
    "offset": "(page)?offset|skip|startat|startindex",
    # An offset, or just as well a time.
    "start": "start|from",
    "limit": "(page)?(limit|size|len)|perpage|count|max(results|items)|top|take",
    "last_id": "start(ing)?after|afterid",
    "first_id": "endingbefore|beforeid",
    "cursor": (
        "(?!.*(before|prev|sync)).*(cursor|continuation|marker$|(pag|next|skip|resume).*token).*"
        "|(page)?after|next|continue|bookmark|scrollid"
    ),
}


@lru_cache(1024)
def role_of(name: str) -> Role | None:
    plain = plain_name(name)
    return next((role for role, pattern in ROLES.items() if re.fullmatch(pattern, plain)), None)


def typed(value: object, kind: str | None) -> object:
    """A number too long to keep its digits stays a string."""
    text = text_of(value)
    if kind != "number" or not re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", text):
        return text
    return float(text) if "." in text else int(text)


@dataclass(frozen=True)
class Slot:
    call: Call
    name: str
    """The API's name for it."""
    argument: str | None
    """None for a field of the body."""
    type: str | None
    first: int = 1

    @property
    def key(self) -> str:
        return plain_name(self.name)

    @property
    def role(self) -> Role | None:
        return role_of(self.name)

    @property
    def value(self) -> object:
        """What the call gives it now."""
        if self.argument:
            return self.call.arguments.get(self.argument)
        return self._body().get(self.name)

    def set(self, value: object) -> dict[str, Any]:
        """The call's arguments, with this value here."""
        if self.argument:
            return self.call.arguments | {self.argument: typed(value, self.type)}
        return self.call.arguments | {"body": self._body() | {self.name: typed(value, self.type)}}

    def _body(self) -> dict[str, Any]:
        body = self.call.arguments.get("body")
        return body if isinstance(body, dict) else {}


def slots_of(call: Call) -> list[Slot]:
    in_parameters = [
        Slot(call, each.get("name", argument), argument, each.get("type"), each.get("first", 1))
        for argument, each in call.endpoint.get("parameters", {}).items()
        if each["in"] in ("query", "header") and each.get("type") not in ("boolean", "array")
    ]
    fields = call.endpoint["body"].get("properties", {}) if "body" in call.endpoint else {}
    return in_parameters + [Slot(call, name, None, kind) for name, kind in fields.items()]
