"""Asks an OAuth provider for a token, and words its refusals."""

import base64
import json
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urljoin, urlsplit

from ...mcp import Refusal
from ..network.exchange import ApiResponse
from ..reply.hiding import Login, secret_hider
from ..request.build import ApiRequest
from ..settings import origin_of

RENEW_EARLY_SECONDS = 30
MAX_REASON_LENGTH = 300
SECRET_PARAMETERS = ("refresh_token", "subject_token")
LOOPBACK = r"localhost|127(\.\d+){3}|::1"

Send = Callable[[ApiRequest], ApiResponse]
"""It raises OSError, and never follows a redirect."""


@dataclass(frozen=True, repr=False)
class Token:
    access_token: str
    renew_at: float | None = None
    """In seconds since 1970. Without it, the token is used until the API refuses it."""
    refresh_token: str = ""

    def is_fresh(self) -> bool:
        return not self.renew_at or time.time() < self.renew_at


@dataclass(frozen=True)
class Client:
    id: str
    secret: str = field(repr=False)
    """Empty for a public client."""


WriteTokenRequest = Callable[[str, Client, str, dict[str, str]], tuple[dict[str, str], str]]
"""Of a URL, a client, how it proves who it is and a grant, it makes the headers and the form."""


class _Answer(NamedTuple):
    status: int
    fields: dict[str, Any]

    def text(self, name: str) -> str:
        value = self.fields.get(name)
        return value if isinstance(value, str) else ""


class GrantRefused(Refusal):
    """The provider is up, and said no. Whoever asked adds what to do about it."""

    def __init__(self, message: str, blames_client: bool) -> None:
        super().__init__(message)
        self.blames_client = blames_client
        """It is the client that the provider does not accept, whatever the grant."""


def secure_url(name: str, text: str, base: str = "") -> str:
    """`name` says where it comes from, for an error that must not show it."""
    with suppress(ValueError):
        url = urlsplit(urljoin(base, text.strip()))
        is_local = url.scheme == "http" and re.fullmatch(LOOPBACK, url.hostname or "")
        if url.hostname and "@" not in url.netloc and (is_local or url.scheme == "https"):
            return url.geturl()
    raise Refusal(f"{name} must be an https URL, or an http URL on loopback, with no user.")


def _unavailable(url: str, cause: str) -> Refusal:
    return Refusal(
        f"The sign-in provider at {origin_of(url)} is not available: {cause}. Try again later. "
        "If it lasts, the server's owner must check the provider and its URL."
    )


def _answer_to(request: ApiRequest, send: Send) -> _Answer:
    try:
        response = send(request)
    except OSError as error:
        raise _unavailable(request.url, str(error) or "it did not answer in time") from None
    if response.status >= 500 or response.status == 429:
        raise _unavailable(request.url, f"it answered {response.status}")
    try:
        fields = json.loads(response.body or b"")
    except ValueError:
        fields = None
    return _Answer(response.status, fields if isinstance(fields, dict) else {})


def discover_token_url(url: str, send: Send) -> str:
    answer = _answer_to(ApiRequest("GET", False, url, {"accept": "application/json"}), send)
    if not answer.text("token_endpoint"):
        path = urlsplit(url).path
        raise _unavailable(url, f"{path} answered {answer.status}, and names no token URL")
    return answer.text("token_endpoint")


def _blames_client(answer: _Answer) -> bool:
    error, description = answer.text("error"), answer.text("error_description").lower()
    # Gitea says unauthorized_client of a refresh token that it no longer knows, too.
    is_about_token = error == "invalid_grant" or "token" in description
    return (
        error == "invalid_client"
        or (not is_about_token and (answer.status == 401 or error == "unauthorized_client"))
        or (error == "invalid_request" and bool(re.search("client[_ ](id|secret)", description)))
    )


def _refusal_in(answer: _Answer, url: str, client: Client, grant: dict[str, str]) -> Refusal:
    if not answer.text("error") and answer.status != 401:
        path = urlsplit(url).path
        return _unavailable(url, f"{path} answered {answer.status}, and gave no token")
    basic = base64.b64encode(f"{client.id}:{client.secret}".encode()).decode()
    sent = [("token", grant.get(name, "")) for name in SECRET_PARAMETERS]
    hide = secret_hider(Login("", client.secret, basic, sent))
    said = ": ".join(
        filter(None, [answer.text("error") or "401", answer.text("error_description")])
    )
    reason = re.sub(r"\s+", " ", hide(said))[:MAX_REASON_LENGTH]
    return GrantRefused(
        f"The sign-in provider at {origin_of(url)} gave no token ({reason}).",
        _blames_client(answer),
    )


def _token_in(answer: _Answer) -> Token | None:
    if answer.status >= 300 or not re.fullmatch("[!-~]+", answer.text("access_token")):
        return None
    renew_at = None
    with suppress(ValueError):
        lifetime = float(str(answer.fields.get("expires_in")))
        if lifetime > 0:
            renew_at = time.time() + max(lifetime - RENEW_EARLY_SECONDS, lifetime / 2)
    return Token(answer.text("access_token"), renew_at, answer.text("refresh_token"))


def request_token(
    url: str, client: Client, grant: dict[str, str], write: WriteTokenRequest, send: Send
) -> Token:
    """The standard has every provider take a secret in a header, but some take it only in the form."""
    filled = {name: value for name, value in grant.items() if value}

    def ask(proof: str) -> _Answer:
        own, form = write(url, client, proof, filled)
        usual = {"accept": "application/json", "content-type": "application/x-www-form-urlencoded"}
        return _answer_to(ApiRequest("POST", False, url, usual | own, form.encode()), send)

    answer = ask("client_secret_basic" if client.secret else "none")
    if client.secret and _blames_client(answer):
        answer = ask("client_secret_post")
    token = _token_in(answer)
    if not token:
        raise _refusal_in(answer, url, client, grant)
    return token
