"""How a tool's arguments become one HTTP request. The terms are those of OpenAPI."""

from collections.abc import Mapping
from typing import Any, Generic, Literal, NamedTuple, NotRequired, Required, TypedDict, TypeVar

Method = Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"]

Effect = Literal["read", "add", "change", "delete"]

Style = Literal[
    "simple",
    "label",
    "matrix",
    "form",
    "spaceDelimited",
    "pipeDelimited",
    "tabDelimited",
    "deepObject",
]


class Encoding(TypedDict, total=False):
    """How a list or an object is written as text."""

    style: Style
    """By default `simple` in a path or a header, and `form` elsewhere."""
    explode: bool
    """Whether each item stands by itself. By default only in the style `form`."""
    allowReserved: bool
    """Leaves characters such as `/` and `:` unescaped in a query."""
    mediaType: str
    """Sends the value as this media type, such as JSON, instead of in a style."""


# A class cannot declare the key `in`.
_Located = TypedDict("_Located", {"in": Required[Literal["path", "query", "header", "cookie"]]})


class Parameter(_Located, Encoding, total=False):
    name: str
    """The API's name for it, if that is not the argument's."""
    type: Literal["number", "boolean", "array"]
    """The type of its value in `next`, if not a string."""
    required: bool
    first: int
    """The number of the first page, if this counts pages and does not start at 1."""


class BodyField(Encoding, total=False):
    file: bool
    """The value is a file, or a list of files, in base64."""


class RequestBody(TypedDict):
    mediaType: str
    listMediaType: NotRequired[str]
    """The media type of a body that is a list, if it has its own, as a JSON Patch does."""
    file: NotRequired[bool]
    """The whole body is a file in base64."""
    fields: NotRequired[dict[str, BodyField]]
    """The fields of a form that are not sent in the default way."""
    int64: NotRequired[list[str]]
    """Dotted paths where a string of digits is sent as a number. `*` is any key, "" the body."""
    properties: NotRequired[dict[str, Literal["string", "number"]]]
    """The plain fields of a read's body, one of which may say which page to give."""


TokenPlace = TypedDict("TokenPlace", {"in": Literal["header", "query", "cookie"], "name": str})


class Endpoint(TypedDict):
    method: Method
    path: str
    """Follows the base URL. Each `{name}` is a path parameter."""
    effect: NotRequired[Effect]
    """By default GET and HEAD read, DELETE deletes, and the other methods change."""
    server: NotRequired[str]
    """Replaces the base URL. One that is not the API's own gets none of its credentials."""
    parameters: NotRequired[dict[str, Parameter]]
    """By the name of the argument."""
    headers: NotRequired[dict[str, str]]
    """Sent unless an argument gives the same header."""
    body: NotRequired[RequestBody]
    """How the argument `body` is sent."""
    accept: NotRequired[str]
    """The media types to ask for, if not JSON."""
    anonymous: NotRequired[bool]
    """The API asks for no credentials here, so it gets neither the token nor the password."""
    security: NotRequired[list[TokenPlace | Literal["basic"]]]
    """The ways to sign in here, if not the API's usual ones. The first that is set up is used."""
    replyHeaders: NotRequired[list[str]]
    """The reply's headers that belong in a result, beside the usual ones. In lower case."""
    items: NotRequired[str]
    """The dotted path of the list in a reply that is an object. By default it is looked for."""


Arguments = Mapping[str, Any]
"""An argument that is None is absent."""

Args = TypeVar("Args", bound=Mapping[str, object])
Data = TypeVar("Data")
Item = TypeVar("Item")


class Operation(NamedTuple, Generic[Args, Data, Item]):
    """An endpoint with the types of its arguments, its reply's body and the items of its pages."""

    endpoint: Endpoint


def effect_of(endpoint: Endpoint) -> Effect:
    by_method: dict[Method, Effect] = {"GET": "read", "HEAD": "read", "DELETE": "delete"}
    return endpoint.get("effect") or by_method.get(endpoint["method"], "change")
