"""What a project sees of the API library. The rest loads at the first call, for a quick start."""

from typing import TYPE_CHECKING, Any, Protocol, TypeVar, overload

from ..mcp import Body, Context
from .endpoint import (
    Args,
    Arguments,
    Data,
    Effect,
    Endpoint,
    Item,
    Operation,
    TokenPlace,
    effect_of,
)
from .results import REPLY_FIELDS, ApiError, ApiReply, ReplyFields, WholeReply
from .settings import ApiSettings

if TYPE_CHECKING:
    from .fetch import Call

__all__ = [
    "REPLY_FIELDS",
    "Api",
    "ApiError",
    "ApiReply",
    "ApiSettings",
    "Arguments",
    "CallApi",
    "Effect",
    "Endpoint",
    "Operation",
    "ReplyFields",
    "TokenPlace",
    "WholeReply",
    "effect_of",
]

AnyOperation = Endpoint | Operation[Any, Any, Any]

Unsolved = TypeVar("Unsolved")
"""With `Args | Unsolved`, mypy takes Args from the operation alone and holds a literal to it."""


class CallApi(Protocol):
    def __call__(self, endpoint: Endpoint, arguments: Arguments, context: Context) -> ApiReply: ...


class Api:
    def __init__(self, settings: ApiSettings) -> None:
        self._settings = settings

    def call(
        self,
        endpoint: AnyOperation,
        arguments: Arguments,
        context: Context,
        fixed: Arguments | None = None,
    ) -> ApiReply:
        """Sends one request, and gives a result that fits a model.

        `fixed` are further arguments, which the tool does not take, so `next` leaves them out.
        """
        from .call import call_for_model

        fixed = fixed or {}
        return call_for_model(self._call_of(endpoint, {**arguments, **fixed}, context), fixed)

    def read(self, endpoint: Endpoint, variables: Arguments, context: Context) -> Body:
        """Reads an endpoint as a resource."""
        from .call import read_resource

        return read_resource(self._call_of(endpoint, variables, context))

    @overload
    def request(
        self, operation: Operation[Args, Data, Any], arguments: Args | Unsolved, context: Context
    ) -> WholeReply[Data]: ...

    @overload
    def request(
        self, operation: Endpoint, arguments: Arguments, context: Context
    ) -> WholeReply[Any]: ...

    def request(self, operation: AnyOperation, arguments: Any, context: Context) -> WholeReply[Any]:
        """Sends one request, and gives the whole reply."""
        from .fetch import fetch_whole

        reply = fetch_whole(self._call_of(operation, arguments, context))
        return WholeReply(reply.status, reply.headers, reply.body)

    @overload
    def all_items(
        self, operation: Operation[Args, Any, Item], arguments: Args | Unsolved, context: Context
    ) -> list[Item]: ...

    @overload
    def all_items(
        self, operation: Endpoint, arguments: Arguments, context: Context
    ) -> list[Any]: ...

    def all_items(self, operation: AnyOperation, arguments: Any, context: Context) -> list[Any]:
        """The items of every page. It refuses rather than give a part."""
        from .paging.all_items import collect_items

        return collect_items(self._call_of(operation, arguments, context))

    def _call_of(self, operation: AnyOperation, arguments: Arguments, context: Context) -> "Call":
        from .fetch import Call

        endpoint = operation.endpoint if isinstance(operation, Operation) else operation
        given = {name: value for name, value in arguments.items() if value is not None}
        return Call(self._settings, endpoint, given, context)
