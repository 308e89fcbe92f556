"""The three ways to a token: as the server, as the person who logged in, and as each caller."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from ...mcp import Context, Refusal
from ..network.exchange import ApiResponse, exchange
from ..request.build import ApiRequest
from ..settings import ApiSettings, read_seconds, read_variable
from .login_file import exclusively, login_command, read_saved_login, save_login
from .provider import (
    Client,
    GrantRefused,
    Send,
    Token,
    discover_token_url,
    request_token,
    secure_url,
)
from .token_request import write_token_request

MIN_REFRESH_SECONDS = 60
"""A refresh outlasts the call that began it, since its reply may hold the only refresh token."""


@dataclass(frozen=True, repr=False)
class Way:
    key: str
    """Whose token it gives. Calls with the same key share one."""
    renew: Callable[[Token | None], Token]
    """It is given the token that is spent."""
    advice: str
    """What to do if the provider refuses the grant, or the API a new token."""
    saved: Callable[[], Token] | None = None
    """The token that it keeps outside this process, if it keeps one."""


def _sender(settings: ApiSettings, seconds: float) -> Send:
    def send(request: ApiRequest) -> ApiResponse:
        named = replace(request, headers=request.headers | {"user-agent": settings.user_agent})
        never_cancelled = Context(lambda *_: None)
        return exchange(named, time.monotonic() + seconds, never_cancelled)

    return send


def client_of(settings: ApiSettings) -> Client:
    return Client(
        read_variable(settings, "CLIENT_ID").strip(),
        read_variable(settings, "CLIENT_SECRET").strip(),
    )


def _find_token_url(settings: ApiSettings, send: Send) -> str:
    variable = f"{settings.prefix}_TOKEN_URL"
    if given := read_variable(settings, "TOKEN_URL"):
        return secure_url(variable, given)

    def from_document(text: str) -> str:
        base = (read_variable(settings, "URL") or settings.base_url) + "/"
        return secure_url(f"{variable} is not set, so the document's URL", text, base)

    if settings.token_url:
        return from_document(settings.token_url)
    if settings.discovery_url:
        return from_document(discover_token_url(from_document(settings.discovery_url), send))
    raise Refusal(f"The server's owner must set {variable}: the API's document names none.")


def _ask(
    settings: ApiSettings,
    grant: dict[str, str],
    advice: str,
    client: Client | None = None,
    url: str = "",
    seconds: float = 0,
) -> Token:
    send = _sender(settings, seconds or read_seconds(settings))
    url = url or _find_token_url(settings, send)
    write = settings.write_token_request or write_token_request
    try:
        return request_token(url, client or client_of(settings), grant, write, send)
    except GrantRefused as refused:
        prefix = settings.prefix
        check = f"The server's owner must check {prefix}_CLIENT_ID and {prefix}_CLIENT_SECRET. "
        raise Refusal(f"{refused} {check if refused.blames_client else ''}{advice}") from None


def _wanted(settings: ApiSettings) -> dict[str, str]:
    return {
        "audience": read_variable(settings, "AUDIENCE"),
        "scope": read_variable(settings, "SCOPES"),
    }


def as_server(settings: ApiSettings) -> Way:
    advice = (
        "The provider must allow this client the client credentials grant, with "
        f"{settings.prefix}_SCOPES. To act as a person instead, run {login_command(settings.source)}."
    )
    grant = {"grant_type": "client_credentials", **_wanted(settings)}
    return Way("server", lambda _: _ask(settings, grant, advice), advice)


def as_caller(settings: ApiSettings, callers_token: str) -> Way:
    """RFC 8693. The key is the caller's token and not their id: two tokens may differ in rights."""
    prefix = settings.prefix
    advice = (
        "The caller's token is exchanged for one of the API's, and the server's own rights are never "
        "used in its place. Sign in again. If that does not help, the server's owner must let "
        f"{prefix}_CLIENT_ID exchange this caller's tokens for {prefix}_AUDIENCE at the provider."
    )
    grant = {
        "grant_type": "urn:ietf:params:oauth:grant-type:token-exchange",
        "subject_token": callers_token,
        "subject_token_type": "urn:ietf:params:oauth:token-type:access_token",
        "requested_token_type": "urn:ietf:params:oauth:token-type:access_token",
        **_wanted(settings),
    }

    def renew(_: Token | None) -> Token:
        token = _ask(settings, grant, advice)
        if token.access_token == callers_token:
            raise Refusal(f"The sign-in provider gave back the token that it was sent. {advice}")
        return token

    return Way(f"caller {callers_token}", renew, advice)


def as_person(settings: ApiSettings, file: Path) -> Way:
    advice = f"Run {login_command(settings.source)} again in the server's folder."

    def refresh(spent: Token | None) -> Token:
        login = read_saved_login(file, settings.source)
        old = login.token
        # Another copy of the server may have been first.
        if old.is_fresh() and not (spent and spent.access_token == old.access_token):
            return old
        if not old.refresh_token:
            raise Refusal(f"The login has expired, and has no refresh token. {advice}")
        token = _ask(
            settings,
            {"grant_type": "refresh_token", "refresh_token": old.refresh_token},
            f"The login may have expired or been revoked. {advice}",
            replace(client_of(settings), id=login.client_id),
            secure_url(f"The tokenUrl of {file}", login.token_url),
            max(read_seconds(settings), MIN_REFRESH_SECONDS),
        )
        token = replace(token, refresh_token=token.refresh_token or old.refresh_token)
        save_login(file, login._replace(token=token))
        return token

    def renew(spent: Token | None) -> Token:
        try:
            with exclusively(file):
                return refresh(spent)
        except OSError:
            raise Refusal(
                f"The server must be able to write beside {file}, to renew the login."
            ) from None

    return Way("person", renew, advice, lambda: read_saved_login(file, settings.source).token)
