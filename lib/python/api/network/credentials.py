"""Credentials come from the environment alone, and go to the API alone."""

import base64
import json
import re
from dataclasses import replace
from typing import Literal
from urllib.parse import parse_qsl

from ...mcp import Refusal
from ..endpoint import Endpoint, TokenPlace
from ..reply.hiding import HIDDEN_MARK, Credential, Login
from ..request.build import ApiRequest, is_header_text, with_query
from ..request.styles import percent_encode
from ..settings import ApiSettings, read_variable

HEADER_NAME = r"\??[\w!#$%&'*+.^`|~-]+"

Way = TokenPlace | Literal["basic"]


def _read_headers(settings: ApiSettings) -> list[Credential]:
    refusal = Refusal(
        f"{settings.prefix}_HEADERS must be a JSON object of header names and ASCII text, "
        'such as {"X-Team": "7"}.'
    )
    try:
        parsed = json.loads(read_variable(settings, "HEADERS") or "{}")
    except ValueError:
        raise refusal from None
    if not isinstance(parsed, dict):
        raise refusal

    for name, value in parsed.items():
        is_text = isinstance(value, str) and is_header_text(value)
        if not is_text or not re.fullmatch(HEADER_NAME, name, re.ASCII):
            raise refusal
    return [(name if name[0] == "?" else name.lower(), value) for name, value in parsed.items()]


def read_login(settings: ApiSettings) -> Login:
    token = read_variable(settings, "TOKEN").strip()
    if not is_header_text(token):
        raise Refusal(f"{settings.prefix}_TOKEN must be one line of ASCII.")
    user = read_variable(settings, "USER")
    password = read_variable(settings, "PASSWORD")
    basic = base64.b64encode(f"{user}:{password}".encode()).decode() if user or password else ""
    return Login(token, password, basic, _read_headers(settings))


def _credential_for(way: Way, login: Login) -> Credential | None:
    """None if the variables of that way to sign in are not set."""
    token = login.token
    if way == "basic":
        if login.basic:
            return "authorization", f"Basic {login.basic}"
        return ("authorization", token) if token.lower().startswith("basic ") else None
    if not token:
        return None
    if way["in"] == "query":
        return f"?{way['name']}", token
    if way["in"] == "cookie":
        return "cookie", f"{way['name']}={token}"
    name = way["name"].lower()
    return name, f"Bearer {token}" if name == "authorization" and " " not in token else token


def credentials_of(
    settings: ApiSettings, endpoint: Endpoint, login: Login, request: ApiRequest
) -> list[Credential]:
    """A key that the request brings itself is kept. The further headers replace any other header."""
    usual: list[Way] = ["basic", settings.token_place]
    ways = [] if endpoint.get("anonymous") else endpoint.get("security", usual)
    offered = [credential for way in ways if (credential := _credential_for(way, login))]
    keys = offered[:1] if "security" in endpoint else offered

    brings_own = "authorization" in request.headers
    further = [each for each in login.headers if each[0] != "authorization" or not brings_own]
    taken = {*request.headers, *dict(further)} - {"cookie"}
    return [(name, value) for name, value in keys if name not in taken] + further


def with_credentials(request: ApiRequest, credentials: list[Credential]) -> ApiRequest:
    headers = dict(request.headers)
    query: list[str] = []
    for name, value in credentials:
        if name.startswith("?"):
            query.append(f"{percent_encode(name[1:])}={percent_encode(value)}")
        elif name == "cookie" and "cookie" in headers:
            headers["cookie"] += f"; {value}"
        else:
            headers[name] = value
    return replace(request, url=with_query(request.url, query), headers=headers)


def without_credentials(url: str, credentials: list[Credential]) -> str:
    """A redirect or a link may repeat the query that it answers, credentials and all."""
    known = {*credentials, *((name, HIDDEN_MARK) for name, _ in credentials)}

    def is_credential(pair: str) -> bool:
        return any((f"?{name}", value) in known for name, value in parse_qsl(pair))

    start, _, query = url.partition("?")
    pairs = [pair for pair in query.split("&") if pair and not is_credential(pair)]
    return with_query(start, pairs)
