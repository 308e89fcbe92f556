"""Puts each argument in its place in a request. Credentials are added later, for each hop."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from ...mcp import Refusal
from ..endpoint import Arguments, Endpoint, Method, Parameter, effect_of
from ..settings import ApiSettings, base_url_of
from .bodies import encode_body
from .losses import refuse_losses
from .styles import form_pairs, header_text, path_text


@dataclass(frozen=True)
class ApiRequest:
    method: Method
    is_write: bool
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


def _headers_of(settings: ApiSettings, endpoint: Endpoint, arguments: Arguments) -> dict[str, str]:
    headers = {
        "accept": endpoint.get("accept", "application/json, */*;q=0.8"),
        "accept-encoding": "gzip",
        "user-agent": settings.user_agent,
    }
    headers |= {name.lower(): text for name, text in endpoint.get("headers", {}).items()}
    for argument, name, value, parameter in _given_in("header", endpoint, arguments):
        text = header_text(value, parameter)
        if not is_header_text(text):
            raise Refusal(f"{argument} is sent as a header, so it must be one line of ASCII.")
        headers[name.lower()] = text

    if cookies := _pairs_of(_given_in("cookie", endpoint, arguments)):
        headers["cookie"] = "; ".join(filter(None, [headers.get("cookie"), *cookies]))
    return headers


def with_query(url: str, pairs: list[str]) -> str:
    """Adds pairs that are already escaped."""
    if not pairs:
        return url
    return url + ("&" if "?" in url else "?") + "&".join(pairs)


def build_request(settings: ApiSettings, endpoint: Endpoint, arguments: Arguments) -> ApiRequest:
    method = endpoint["method"]
    is_write = effect_of(endpoint) != "read"
    refuse_losses(endpoint, arguments, is_write)

    path = _fill_path(endpoint["path"], _given_in("path", endpoint, arguments))
    query = _pairs_of(_given_in("query", endpoint, arguments))
    url = with_query(base_url_of(settings, endpoint) + path, query)
    headers = _headers_of(settings, endpoint, arguments)
    has_body = arguments.get("body") is not None or method not in ("GET", "HEAD")
    if "body" not in endpoint or not has_body:
        return ApiRequest(method, is_write, url, headers)

    content_type, content = encode_body(arguments.get("body"), endpoint["body"])
    return ApiRequest(method, is_write, url, {"content-type": content_type} | headers, content)
