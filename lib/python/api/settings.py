"""Where the API is, by its settings and the environment."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from ..mcp import Refusal
from .endpoint import Endpoint, TokenPlace

if TYPE_CHECKING:
    from .sign_in.provider import WriteTokenRequest

DEFAULT_SECONDS = 30

Variable = Literal[
    "TOKEN",
    "USER",
    "PASSWORD",
    "HEADERS",
    "URL",
    "TIMEOUT",
    "CLIENT_ID",
    "CLIENT_SECRET",
    "SCOPES",
    "TOKEN_URL",
    "AUDIENCE",
    "LOGIN_FILE",
]


@dataclass(kw_only=True, eq=False, repr=False)
class ApiSettings:
    """What the document says of an API, beside its operations."""

    source: str
    """What the `credentials` hook knows it by."""
    prefix: str
    """How its variables' names start: MCP_API stands for MCP_API_TOKEN, MCP_API_URL and so on."""
    base_url: str
    servers: Sequence[str] = ()
    """The other base URLs that belong to this API, and so get its credentials."""
    token_place: TokenPlace
    key_headers: Sequence[str] = ()
    """The further headers that the API takes as keys, whose values are therefore secret."""
    act_as: Literal["server", "caller"] = "server"
    """Whose rights a request has."""
    token_url: str = ""
    """The OAuth provider's. It may be relative to the API's URL, as may the next."""
    discovery_url: str = ""
    """OpenID's document, which names the token URL."""
    write_token_request: "WriteTokenRequest | None" = None
    """In a project that has a library for them."""
    user_agent: str


def read_variable(settings: ApiSettings, name: Variable) -> str:
    return os.environ.get(f"{settings.prefix}_{name}", "")


def read_seconds(settings: ApiSettings) -> float:
    with suppress(ValueError):
        seconds = float(read_variable(settings, "TIMEOUT") or DEFAULT_SECONDS)
        if 0 < seconds <= 3600:
            return seconds
    raise Refusal(f"{settings.prefix}_TIMEOUT must be a number of seconds, up to 3600.")


def origin_of(url: str) -> str:
    scheme, _, rest = url.strip().lower().partition("://")
    host = re.split("[/?#]", rest)[0]
    return f"{scheme}://{host.removesuffix(':443' if scheme == 'https' else ':80')}"


def belongs_to_api(settings: ApiSettings, url: str) -> bool:
    own = [settings.base_url, read_variable(settings, "URL"), *settings.servers]
    return origin_of(url) in [origin_of(each) for each in own if each]


def base_url_of(settings: ApiSettings, endpoint: Endpoint) -> str:
    """The variable moves the API, and leaves alone an endpoint of some other service."""
    server = endpoint.get("server")
    is_own = server is None or belongs_to_api(settings, server)
    moved = is_own and read_variable(settings, "URL")
    url = (moved or server or settings.base_url).strip()
    if not re.fullmatch(r"https?://[^/@?#{}\s]+(/[^?#{}\s]*)?", url, re.IGNORECASE):
        source = f"{settings.prefix}_URL" if is_own else "An endpoint's server"
        raise Refusal(
            f"{source} must be an http or https URL, with no user, query or {{variable}}."
        )
    return url.rstrip("/")
