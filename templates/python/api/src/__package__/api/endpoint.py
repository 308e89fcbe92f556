"""How a tool's arguments become one HTTP request. The terms are those of OpenAPI."""

from collections.abc import Mapping
from typing import Any, Literal, NotRequired, Required, TypedDict

Method = Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"]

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
    """How to read it from the link to the next page, if not as a string."""


class BodyField(Encoding, total=False):
    file: bool
    """The value is a file, or a list of files, in base64."""


class RequestBody(TypedDict):
    mediaType: str
    file: NotRequired[bool]
    """The whole body is a file in base64."""
    fields: NotRequired[dict[str, BodyField]]
    """The fields of a form that are not sent in the default way."""


class Endpoint(TypedDict):
    method: Method
    path: str
    """Follows the base URL. Each `{name}` is a path parameter."""
    server: NotRequired[str]
    """Replaces the default base URL, but not MCP_API_URL."""
    parameters: NotRequired[dict[str, Parameter]]
    """By the name of the argument."""
    body: NotRequired[RequestBody]
    """How the argument `body` is sent."""
    accept: NotRequired[str]
    """The media types to ask for, if not JSON."""
    anonymous: NotRequired[bool]
    """The API asks for no credentials here, so it gets neither the token nor the password."""


Arguments = Mapping[str, Any]
"""An argument that is None is absent."""
