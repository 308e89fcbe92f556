"""One bearer token, MCP_TOKEN, for everyone who may use the server."""

import re
import sys
from hmac import compare_digest

from fastmcp import FastMCP
from fastmcp.server.auth import AccessToken
from starlette.requests import Request

from ..context import Refusal
from ..http.guard import Guard, bearer_token, unauthorized
from ..http.settings import Settings, is_loopback, variable

MIN_TOKEN_LENGTH = 32


class TokenGuard(Guard):
    def __init__(self, secret: str) -> None:
        if re.search("[^!-~]", secret):
            raise Refusal("MCP_TOKEN must be ASCII, without spaces.")
        if len(secret) < MIN_TOKEN_LENGTH:
            raise Refusal(
                f"MCP_TOKEN must be a secret of {MIN_TOKEN_LENGTH} characters or more, "
                "such as the output of: openssl rand -hex 32"
            )
        self._secret = secret

    async def identify(self, request: Request) -> AccessToken:
        token = bearer_token(request)
        if not compare_digest(token.encode(), self._secret.encode()):
            raise unauthorized(token, "The token is wrong", realm="mcp")
        return AccessToken(token=token, client_id="token", scopes=[])


class NoGuard(Guard):
    async def identify(self, request: Request) -> AccessToken:
        return AccessToken(token="", client_id="local", scopes=[])


def require_token(app: FastMCP, settings: Settings) -> Guard:
    if secret := variable("MCP_TOKEN"):
        return TokenGuard(secret)
    raise Refusal("Set MCP_TOKEN to a long random secret to serve HTTP.")


def require_token_beyond_loopback(app: FastMCP, settings: Settings) -> Guard:
    if secret := variable("MCP_TOKEN"):
        return TokenGuard(secret)
    if settings.public_url or not is_loopback(settings.bind):
        raise Refusal("Set MCP_TOKEN to a long random secret to serve beyond loopback.")
    warning = "MCP_TOKEN is not set, so any program on this machine may use this server."
    print(warning, file=sys.stderr)
    return NoGuard()
