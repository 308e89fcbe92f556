"""Puts each argument in its place in a request. Credentials are added later, for each hop."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from ..env import env
from ..mcp import Refusal
from .bodies import encode_body
from .endpoint import Arguments, Endpoint, Method, Parameter
from .settings import BASE_URL, USER_AGENT
from .styles import form_pairs, header_text, path_text


@dataclass(frozen=True)
class ApiRequest:
    method: Method
    url: str
    headers: dict[str, str]
    """The names are in lower case."""
    body: bytes | None = None


class Given(NamedTuple):
    argument: str
    name: str
    value: object
    parameter: Parameter


def is_header_text(text: str) -> bool:
    return re.fullmatch(r"[\t -~]*", text) is not None


def _base_url_of(endpoint: Endpoint) -> str:
    url = (env.MCP_API_URL or endpoint.get("server", BASE_URL)).strip()
    if not re.fullmatch(r"https?://[^/@?#\s]+(/[^?#\s]*)?", url, re.IGNORECASE):
        raise Refusal("MCP_API_URL must be an http or https URL, with no user, password or query.")
    return url.rstrip("/")


def _given_in(location: str, endpoint: Endpoint, arguments: Arguments) -> list[Given]:
    return [
        Given(argument, parameter.get("name", argument), arguments[argument], parameter)
        for argument, parameter in endpoint.get("parameters", {}).items()
        if parameter["in"] == location and arguments.get(argument) is not None
    ]


def _pairs_of(given: list[Given]) -> list[str]:
    return [pair for each in given for pair in form_pairs(each.name, each.value, each.parameter)]


def _fill_path(template: str, given: list[Given]) -> str:
    by_name = {each.name: each for each in given}

    def fill(variable: re.Match[str]) -> str:
        name = variable[1]
        match = by_name.get(name)
        text = path_text(name, match.value, match.parameter) if match else ""
        if not text:
            raise Refusal(f"{match.argument if match else name} must not be empty.")
        return text

    path = re.sub(r"\{([^{}]+)\}", fill, template)
    # Escaping cannot help here: servers read even %2E%2E as the parent.
    if re.search(r"/\.\.?(/|\?|$)", path):
        raise Refusal(f'"." and ".." cannot stand in {template}, as they lead to another path.')
    return path


def _headers_of(endpoint: Endpoint, arguments: Arguments) -> dict[str, str]:
    headers = {
        "accept": endpoint.get("accept", "application/json, */*;q=0.8"),
        "accept-encoding": "gzip",
        "user-agent": USER_AGENT,
    }
    for argument, name, value, parameter in _given_in("header", endpoint, arguments):
        text = header_text(value, parameter)
        if not is_header_text(text):
            raise Refusal(f"{argument} is sent as a header, so it must be one line of ASCII.")
        headers[name.lower()] = text

    if cookies := _pairs_of(_given_in("cookie", endpoint, arguments)):
        headers["cookie"] = "; ".join(cookies)
    return headers


def with_query(url: str, pairs: list[str]) -> str:
    """Adds pairs that are already escaped."""
    if not pairs:
        return url
    return url + ("&" if "?" in url else "?") + "&".join(pairs)


def build_request(endpoint: Endpoint, arguments: Arguments) -> ApiRequest:
    path = _fill_path(endpoint["path"], _given_in("path", endpoint, arguments))
    query = _pairs_of(_given_in("query", endpoint, arguments))
    url = with_query(_base_url_of(endpoint) + path, query)
    headers = _headers_of(endpoint, arguments)
    if "body" not in endpoint or arguments.get("body") is None:
        return ApiRequest(endpoint["method"], url, headers)

    body = encode_body(arguments["body"], endpoint["body"])
    headers["content-type"] = body.content_type
    return ApiRequest(endpoint["method"], url, headers, body.content)
