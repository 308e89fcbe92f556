"""Checks access tokens, which are JWTs, against the keys that their issuer publishes."""

from contextlib import suppress
from functools import cached_property
from urllib.parse import urlsplit

import httpx2
import jwt
from fastmcp.server.auth import AccessToken

from ..context import Refusal
from ..http.settings import is_loopback, variable

TIMEOUT_SECONDS = 5
LEEWAY_SECONDS = 60
"""How far the issuer's clock may be from ours."""
KEYS_LIFESPAN_SECONDS = 600
ALGORITHMS = [
    "EdDSA",
    *(f"{kind}{bits}" for kind in ("RS", "PS", "ES") for bits in (256, 384, 512)),
]
"""Only those with a public key, so that no one can sign with what the issuer publishes."""


class KeysUnavailable(Exception):
    """The issuer's fault or ours, not the token's."""


def _secure_url(name: str, text: str) -> str:
    with suppress(ValueError):
        url = urlsplit(text)
        if url.hostname and (
            url.scheme == "https" or (url.scheme == "http" and is_loopback(url.hostname))
        ):
            return text
    raise Refusal(f"{name} must be an https URL, or an http URL on loopback.")


def _discover_keys(issuer: str, headers: dict[str, str]) -> str:
    """Looks where OAuth (RFC 8414) and OpenID Connect put an issuer's metadata."""
    scheme, host, path, _, _ = urlsplit(issuer.rstrip("/"))
    for url in (
        f"{scheme}://{host}/.well-known/oauth-authorization-server{path}",
        f"{scheme}://{host}/.well-known/openid-configuration{path}",
        f"{scheme}://{host}{path}/.well-known/openid-configuration",
    ):
        response = httpx2.get(url, headers=headers, timeout=TIMEOUT_SECONDS, follow_redirects=True)
        with suppress(ValueError):
            match response.json():
                case {"issuer": named, "jwks_uri": str(keys)} if named == issuer:
                    return _secure_url("The issuer's jwks_uri", keys)
    raise LookupError("No metadata has a jwks_uri and spells the issuer as MCP_OAUTH_ISSUER does")


class Issuer:
    def __init__(self, url: str, audience: str, user_agent: str) -> None:
        self.url = _secure_url("MCP_OAUTH_ISSUER", url)
        self._audience = audience
        # Some issuers turn away the User-Agent of Python's own HTTP client.
        self._headers = {"User-Agent": user_agent}
        given = variable("MCP_OAUTH_JWKS_URL")
        self._keys_url = given and _secure_url("MCP_OAUTH_JWKS_URL", given)

    @cached_property
    def _keys(self) -> jwt.PyJWKClient:
        """Found at first need, so that the server starts while the issuer is down, and recovers."""
        url = self._keys_url or _discover_keys(self.url, self._headers)
        return jwt.PyJWKClient(
            url, headers=self._headers, lifespan=KEYS_LIFESPAN_SECONDS, timeout=TIMEOUT_SECONDS
        )

    def _key(self, kid: str | None) -> jwt.PyJWK:
        try:
            keys = self._keys.get_jwk_set().keys
        except Exception as error:
            raise KeysUnavailable(error) from None
        try:
            return self._keys.get_signing_key(kid) if kid else keys[0]
        except jwt.PyJWKClientConnectionError as error:
            raise KeysUnavailable(error) from None

    def verify(self, token: str) -> AccessToken | None:
        """Nothing, for a bad token. It may wait for the issuer."""
        try:
            claims = jwt.decode(
                token,
                self._key(jwt.get_unverified_header(token).get("kid")).key,
                ALGORITHMS,
                issuer=self.url,
                audience=self._audience,
                leeway=LEEWAY_SECONDS,
                options={"require": ["exp"], "verify_iat": False},
            )
        except (jwt.PyJWTError, TypeError):  # The second is for a key of another kind.
            return None
        # Some issuers call the claim `scp`, and some make it a list.
        scopes = claims.get("scope") or claims.get("scp") or []
        return AccessToken(
            token=token,
            client_id=str(claims.get("client_id") or claims.get("azp")),
            scopes=scopes.split() if isinstance(scopes, str) else scopes,
            expires_at=int(claims["exp"]) + LEEWAY_SECONDS,
            subject=claims.get("sub"),
            claims=claims,
        )
