"""OAuth 2.1 as a resource server. `mcp:read` allows whatever only reads, `mcp:write` everything."""

import asyncio
import re
import sys

from fastmcp import FastMCP
from fastmcp.server.auth import AccessToken
from starlette.datastructures import URL
from starlette.requests import Request

from ..context import Refusal
from ..http.guard import Guard, bearer_token, challenge, unauthorized
from ..http.request import Answer, Message, name_in
from ..http.settings import Settings, variable
from ..protocol import Params
from .issuer import Issuer, KeysUnavailable

METADATA_PATH = "/.well-known/oauth-protected-resource"


class OAuthGuard(Guard):
    max_streams = 32

    def __init__(self, app: FastMCP, issuer: Issuer, public_url: str | None) -> None:
        self._app = app
        self._issuer = issuer
        self._public_url = public_url
        self._read = _scope("MCP_OAUTH_READ_SCOPE", "mcp:read")
        self._write = _scope("MCP_OAUTH_WRITE_SCOPE", "mcp:write")

    async def publish(self, request: Request) -> Params | None:
        if not request.scope["path"].startswith(METADATA_PATH):
            return None
        return {
            "resource": str(self._resource(request)),
            "authorization_servers": [self._issuer.url],
            "scopes_supported": await self._scopes_in_use(),
            "bearer_methods_supported": ["header"],
        }

    async def identify(self, request: Request) -> AccessToken:
        token = bearer_token(request)
        try:
            caller = await asyncio.to_thread(self._issuer.verify, token) if token else None
        except KeysUnavailable as error:
            # Not a 401, which would have the client throw away a good token.
            print(f"Cannot get the keys of {self._issuer.url}: {error}", file=sys.stderr)
            reason = "The issuer's keys are out of reach"
            raise Answer(500, {"error": "server_error", "error_description": reason}) from None
        if not caller:
            reason = "The token has expired, or was not issued for this server"
            scope = " ".join(await self._scopes_in_use())
            raise unauthorized(token, reason, scope=scope, resource_metadata=self._link(request))
        return caller

    async def permit(self, request: Request, caller: AccessToken, message: Message) -> None:
        if _has_scope(caller, self._write):
            return
        writes = message.method == "tools/call" and name_in(message) in await self._writing_tools()
        needed = self._write if writes else self._read
        if not _has_scope(caller, needed):
            raise challenge(
                403,
                error="insufficient_scope",
                error_description=f"This needs {needed}",
                scope=needed,
                resource_metadata=self._link(request),
            )

    async def _writing_tools(self) -> list[str]:
        """Asks the app, which also knows any tool that was added to it directly."""
        return [
            tool.name
            for tool in await self._app.list_tools(run_middleware=False)
            if not (tool.annotations and tool.annotations.read_only_hint)
        ]

    async def _scopes_in_use(self) -> list[str]:
        return list(
            dict.fromkeys(
                [self._read, self._write] if await self._writing_tools() else [self._read]
            )
        )

    def _resource(self, request: Request) -> URL:
        return URL(self._public_url or f"{request.base_url}mcp")

    def _link(self, request: Request) -> str:
        resource = self._resource(request)
        return str(resource.replace(path=METADATA_PATH + resource.path))


def _scope(name: str, default: str) -> str:
    scope = variable(name) or default
    if not re.fullmatch(r"[!#-\[\]-~]+", scope):
        raise Refusal(f"{name} must be one scope, without spaces or quotes.")
    return scope


def _has_scope(caller: AccessToken, scope: str) -> bool:
    """Entra ID is asked for `api://APP/NAME`, and puts only `NAME` in the token."""
    return scope in caller.scopes or (scope.rpartition("/")[2] or scope) in caller.scopes


def require_oauth(app: FastMCP, settings: Settings) -> Guard:
    issuer, audience = variable("MCP_OAUTH_ISSUER"), variable("MCP_OAUTH_AUDIENCE")
    if not issuer or not audience:
        raise Refusal("Set MCP_OAUTH_ISSUER and MCP_OAUTH_AUDIENCE to serve HTTP.")
    user_agent = f"{app.name}/{app.version}"
    return OAuthGuard(app, Issuer(issuer, audience, user_agent), settings.public_url)
