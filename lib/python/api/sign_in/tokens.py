"""Chooses the way to sign in to an API, and reuses each token for as long as it is good."""

import os
import threading
from concurrent.futures import Future
from pathlib import Path
from weakref import WeakKeyDictionary

from ...mcp import Context, Refusal
from ...mcp.context import CallerWithToken
from ...mcp.project import PROJECT_FOLDER
from ..settings import ApiSettings, read_seconds, read_variable
from .login_file import LOGINS_FOLDER, login_command
from .provider import Token
from .ways import Way, as_caller, as_person, as_server, client_of

MAX_TOKENS = 2_000


def _find_login_file(settings: ApiSettings) -> Path | None:
    """A test, which reads no .env, finds no login either."""
    if given := read_variable(settings, "LOGIN_FILE"):
        file = (PROJECT_FOLDER or Path.cwd()) / given
    elif PROJECT_FOLDER and os.environ.get("MCP_NO_ENV_FILES") != "1":
        file = PROJECT_FOLDER / LOGINS_FOLDER / f"{settings.source}.json"
    else:
        return None
    return file if os.path.exists(file) else None


def acts_as_caller(settings: ApiSettings, context: Context) -> bool:
    """With neither a client nor a caller's token, as in a test on stdio, there is nobody to act as."""
    return settings.act_as == "caller" and (
        client_of(settings).id != "" or isinstance(context.caller, CallerWithToken)
    )


def _callers_way(settings: ApiSettings, context: Context) -> Way:
    if not isinstance(context.caller, CallerWithToken):
        raise Refusal(
            "This server calls the API as each caller, and this caller has no OAuth token. "
            "Start it with --http, and call it there."
        )
    if not client_of(settings).id:
        prefix = settings.prefix
        raise Refusal(
            f"The server's owner must set {prefix}_CLIENT_ID and {prefix}_CLIENT_SECRET, "
            "with which the server exchanges each caller's token."
        )
    return as_caller(settings, context.caller.token)


def way_for(settings: ApiSettings, context: Context) -> Way | None:
    """None if none is set up. A way that fails never gives place to another."""
    if settings.act_as == "caller":
        return _callers_way(settings, context) if acts_as_caller(settings, context) else None
    if file := _find_login_file(settings):
        return as_person(settings, file)
    client = client_of(settings)
    if client.id and not client.secret:
        raise Refusal(
            f"Nobody is logged in to the API. Run {login_command(settings.source)} in the server's "
            f"folder, or set {settings.prefix}_CLIENT_SECRET to sign in as the server."
        )
    return as_server(settings) if client.id else None


class _Tokens:
    """By the key of their way. Calls that need one at the same time share one request for it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: dict[str, Token] = {}
        self._coming: dict[str, Future[Token]] = {}

    def get(self, way: Way, refused: str) -> Future[Token]:
        outcome: Future[Token] = Future()
        with self._lock:
            held = way.saved() if way.saved else self._held.get(way.key)
            if held and held.is_fresh() and held.access_token != refused:
                outcome.set_result(held)
                return outcome
            if way.key not in self._coming:
                self._held.pop(way.key, None)
                threading.Thread(
                    target=self._renew, args=(way, held, outcome), daemon=False
                ).start()
                self._coming[way.key] = outcome
            return self._coming[way.key]

    def _renew(self, way: Way, spent: Token | None, outcome: Future[Token]) -> None:
        try:
            token = way.renew(spent)
        except Exception as error:
            with self._lock:
                del self._coming[way.key]
            outcome.set_exception(error)
            return
        with self._lock:
            del self._coming[way.key]
            if len(self._held) >= MAX_TOKENS:
                del self._held[next(iter(self._held))]
            self._held[way.key] = token
        outcome.set_result(token)


_tokens_of_api: WeakKeyDictionary[ApiSettings, _Tokens] = WeakKeyDictionary()


def access_token(settings: ApiSettings, way: Way, context: Context, refused: str = "") -> str:
    """`refused` is a token that the API has just answered with 401.

    A call that stops waiting lets the request go on: other calls may need it.
    """
    seconds = read_seconds(settings)
    outcome = _tokens_of_api.setdefault(settings, _Tokens()).get(way, refused)
    has_ended = threading.Event()
    outcome.add_done_callback(lambda _: has_ended.set())
    with context.on_cancel(has_ended.set):
        has_ended.wait(seconds)
    if outcome.done():
        return outcome.result().access_token
    if context.cancelled.is_set():
        raise Refusal("The request was cancelled.")
    raise Refusal(f"The sign-in provider did not answer within {seconds:g} s. Try again later.")
