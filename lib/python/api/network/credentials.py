"""Credentials come from the environment and the owner's hook, and go to the API alone."""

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


def _is_header(name: object, value: object) -> bool:
    is_name = isinstance(name, str) and re.fullmatch(HEADER_NAME, name, re.ASCII)
    return bool(is_name) and isinstance(value, str) and is_header_text(value)


def _headers_in(given: object, origin: str) -> dict[str, str]:
    """`origin` names where they come from, for an error that must not show them."""
    if not isinstance(given, dict) or not all(_is_header(*each) for each in given.items()):
        raise Refusal(
            f'{origin} must be an object of header names and ASCII text, such as {{"X-Team": "7"}}.'
        )
    return {name if name[0] == "?" else name.lower(): value for name, value in given.items()}


def _parse_or_none(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        return None


def read_login(settings: ApiSettings, hooked: dict[str, str], as_caller: bool) -> Login:
    """The headers of the owner's hook replace the environment's of the same name.

    A request that is sent `as_caller` gets nothing with which the server itself signs in.
    """
    token = "" if as_caller else read_variable(settings, "TOKEN").strip()
    if not is_header_text(token):
        raise Refusal(f"{settings.prefix}_TOKEN must be one line of ASCII.")
    user = "" if as_caller else read_variable(settings, "USER")
    password = "" if as_caller else read_variable(settings, "PASSWORD")
    basic = base64.b64encode(f"{user}:{password}".encode()).decode() if user or password else ""
    further = _parse_or_none(read_variable(settings, "HEADERS") or "{}")
    headers = _headers_in(further, f"{settings.prefix}_HEADERS")
    if as_caller:
        headers.pop("authorization", None)
    headers |= _headers_in(hooked, "What the credentials hook returns")
    return Login(token, password, basic, list(headers.items()))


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
