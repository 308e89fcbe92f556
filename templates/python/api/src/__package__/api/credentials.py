"""Credentials come from the environment alone, go to the API alone, and are hidden in its replies."""

import base64
import json
import re
from dataclasses import replace
from urllib.parse import parse_qsl

from ..env import env
from ..mcp import Refusal
from .request import ApiRequest, is_header_text, with_query
from .settings import TOKEN_PLACE
from .styles import percent_encode

MIN_SECRET_LENGTH = 6
"""Hiding anything shorter would garble ordinary words."""

HEADER_NAME = r"\??[\w!#$%&'*+.^`|~-]+"

PUBLIC_HEADER = r"^(accept|content-|user-agent)|version$"
"""Their values, such as a date, are no secret and may well stand in the data."""

Credential = tuple[str, str]
"""A name and a value. The name is a header's in lower case or, after a `?`, a query parameter's."""


def _read_token() -> str:
    token = (env.MCP_API_TOKEN or "").strip()
    if not is_header_text(token):
        raise Refusal("MCP_API_TOKEN must be one line of ASCII.")
    return token


def _read_basic() -> str:
    user = env.MCP_API_USER or ""
    password = env.MCP_API_PASSWORD or ""
    return base64.b64encode(f"{user}:{password}".encode()).decode() if user or password else ""


def _read_headers() -> dict[str, str]:
    refusal = Refusal(
        "MCP_API_HEADERS must be a JSON object of header names and ASCII text, "
        'such as {"X-Team": "7"}.'
    )
    try:
        parsed = json.loads(env.MCP_API_HEADERS or "{}")
    except ValueError:
        raise refusal from None
    if not isinstance(parsed, dict):
        raise refusal

    for name, value in parsed.items():
        is_text = isinstance(value, str) and is_header_text(value)
        if not is_text or not re.fullmatch(HEADER_NAME, name, re.ASCII):
            raise refusal
    return {name if name.startswith("?") else name.lower(): value for name, value in parsed.items()}


def _place_token(token: str) -> Credential:
    name = TOKEN_PLACE["name"]
    if TOKEN_PLACE["in"] == "query":
        return f"?{name}", token
    if TOKEN_PLACE["in"] == "cookie":
        return "cookie", f"{name}={token}"
    needs_scheme = name == "Authorization" and " " not in token
    return name.lower(), f"Bearer {token}" if needs_scheme else token


def _list_credentials(anonymous: bool) -> list[Credential]:
    """An `anonymous` request gets MCP_API_HEADERS alone."""
    basic = "" if anonymous else _read_basic()
    token = "" if anonymous else _read_token()
    credentials: list[Credential] = []
    if basic:
        credentials.append(("authorization", f"Basic {basic}"))
    if token:
        credentials.append(_place_token(token))
    return [*credentials, *_read_headers().items()]


def with_credentials(request: ApiRequest, anonymous: bool = False) -> ApiRequest:
    headers = dict(request.headers)
    query: list[str] = []
    for name, value in _list_credentials(anonymous):
        if name.startswith("?"):
            query.append(f"{percent_encode(name[1:])}={percent_encode(value)}")
        elif name == "cookie" and "cookie" in headers:
            headers["cookie"] += f"; {value}"
        else:
            headers[name] = value
    return replace(request, url=with_query(request.url, query), headers=headers)


def without_credentials(url: str) -> str:
    """A redirect may repeat the query that it answers, credentials and all."""
    credentials = _list_credentials(anonymous=False)

    def is_credential(pair: str) -> bool:
        return any((f"?{name}", value) in credentials for name, value in parse_qsl(pair))

    start, _, query = url.partition("?")
    pairs = [pair for pair in query.split("&") if pair and not is_credential(pair)]
    return with_query(start, pairs)


def list_secrets() -> list[str]:
    """Each credential in the forms in which an API might echo it, the longest first."""
    header_values = [
        value for name, value in _read_headers().items() if not re.search(PUBLIC_HEADER, name)
    ]
    without_schemes = [re.sub(r"^\w+ ", "", value) for value in [_read_token(), *header_values]]
    secrets = [
        form
        for secret in [*without_schemes, env.MCP_API_PASSWORD or "", _read_basic()]
        if len(secret) >= MIN_SECRET_LENGTH
        for form in (secret, percent_encode(secret))
    ]
    return sorted(secrets, key=len, reverse=True)


def hide_secrets(text: str, secrets: list[str] | None = None) -> str:
    for secret in list_secrets() if secrets is None else secrets:
        text = text.replace(secret, "[hidden]")
    return text
