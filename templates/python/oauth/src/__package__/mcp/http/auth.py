"""OAuth 2.1 as a resource server. `mcp:read` allows whatever only reads, `mcp:write` everything."""

import asyncio
import sys

from fastmcp import FastMCP
from fastmcp.server.auth import AccessToken
from starlette.datastructures import URL
from starlette.requests import Request

from ..context import Refusal
from ..protocol import Message, Params
from .guard import Guard, bearer_token, challenge
from .issuer import Issuer, KeysUnavailable
from .request import Answer
from .settings import Settings, variable

READ = "mcp:read"
WRITE = "mcp:write"
METADATA_PATH = "/.well-known/oauth-protected-resource"


class OAuthGuard(Guard):
    max_streams = 32

    def __init__(self, app: FastMCP, issuer: Issuer, public_url: str | None) -> None:
        self._app = app
        self._issuer = issuer
        self._public_url = public_url

    def publish(self, request: Request) -> Params | None:
        if not request.scope["path"].startswith(METADATA_PATH):
            return None
        return {
            "resource": str(self._resource(request)),
            "authorization_servers": [self._issuer.url],
            "scopes_supported": [READ, WRITE],
            "bearer_methods_supported": ["header"],
        }

    async def identify(self, request: Request) -> AccessToken:
        try:
            caller = await asyncio.to_thread(self._issuer.verify, bearer_token(request))
        except KeysUnavailable as error:
            # Not a 401, which would have the client throw away a good token.
            print(f"Cannot get the keys of {self._issuer.url}: {error}", file=sys.stderr)
            reason = "The issuer's keys are out of reach"
            raise Answer(500, {"error": "server_error", "error_description": reason}) from None
        if not caller:
            reason = "The token is missing, has expired, or was not issued for this server"
            more = {"scope": f"{READ} {WRITE}", "resource_metadata": self._link(request)}
            raise challenge(401, "invalid_token", reason, **more)
        return caller

    async def permit(self, request: Request, caller: AccessToken, message: Message) -> None:
        if WRITE in caller.scopes:
            return
        needed = WRITE if await self._writes(message) else READ
        if needed not in caller.scopes:
            more = {"scope": needed, "resource_metadata": self._link(request)}
            raise challenge(403, "insufficient_scope", f"This needs {needed}", **more)

    async def _writes(self, message: Message) -> bool:
        """Asks the app, which also knows any tool that was added to it directly."""
        return message.method == "tools/call" and any(
            tool.name == message.params.get("name")
            and not (tool.annotations and tool.annotations.read_only_hint)
            for tool in await self._app.list_tools(run_middleware=False)
        )

    def _resource(self, request: Request) -> URL:
        return URL(self._public_url or f"{request.base_url}mcp")

    def _link(self, request: Request) -> str:
        resource = self._resource(request)
        return str(resource.replace(path=METADATA_PATH + resource.path))


def create_guard(app: FastMCP, settings: Settings) -> Guard:
    issuer, audience = variable("MCP_OAUTH_ISSUER"), variable("MCP_OAUTH_AUDIENCE")
    if not issuer or not audience:
        raise Refusal("Set MCP_OAUTH_ISSUER and MCP_OAUTH_AUDIENCE to serve HTTP.")
    user_agent = f"{app.name}/{app.version}"
    return OAuthGuard(app, Issuer(issuer, audience, user_agent), settings.public_url)
