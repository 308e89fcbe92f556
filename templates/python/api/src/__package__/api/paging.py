"""Turns the `Link` header of a page into the arguments for the next."""

import re
from urllib.parse import parse_qs

from .endpoint import Arguments, Endpoint, Parameter
from .styles import form_pairs

LINK = r"<([^<>]*)>([^<]*)"
IS_NEXT = r'(?i);\s*rel\s*=\s*("([^"]* )?next( [^"]*)?"|next\b)'


def _read_value(texts: list[str], parameter: Parameter) -> object:
    text = texts[0]
    match parameter.get("type"):
        case "number" if re.fullmatch(r"-?\d{1,15}(\.\d+)?", text):
            return float(text) if "." in text else int(text)
        case "boolean":
            return text in ("true", "1")
        case "array":
            return text.split(",") if parameter.get("explode") is False else texts
    return text


def _is_unchanged(name: str, given: object, parameter: Parameter, texts: list[str]) -> bool:
    """Whether an argument, as it was sent, already gives these values in the query."""
    sent = parse_qs("&".join(form_pairs(name, given, parameter)), keep_blank_values=True)
    return sent.get(name) == texts


def next_arguments(
    endpoint: Endpoint, arguments: Arguments, link_header: str
) -> dict[str, object] | None:
    """None if there is no next page, or if it differs only in what no argument can say."""
    links = re.findall(LINK, link_header)
    target = next((url for url, attributes in links if re.search(IS_NEXT, attributes)), "")
    query = parse_qs(target.partition("#")[0].partition("?")[2], keep_blank_values=True)

    changed = {}
    for argument, parameter in endpoint.get("parameters", {}).items():
        name = parameter.get("name", argument)
        texts = query.get(name) if parameter["in"] == "query" else None
        if texts and not _is_unchanged(name, arguments.get(argument), parameter, texts):
            changed[argument] = _read_value(texts, parameter)

    given = {name: value for name, value in arguments.items() if value is not None}
    return given | changed if changed else None
