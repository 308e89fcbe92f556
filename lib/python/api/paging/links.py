"""Turns the URL of the next page into arguments where they can say it, and else keeps it as a link."""

from urllib.parse import parse_qs, urlsplit

from ..endpoint import Parameter
from ..fetch import Call, Fetched
from ..settings import origin_of
from .outcomes import Following, NextPage, Repeat, Unknown
from .slots import role_of, typed


def _read_value(texts: list[str], parameter: Parameter) -> object:
    match parameter.get("type"):
        case "array":
            return texts[0].split(",") if parameter.get("explode") is False else texts
        case "boolean":
            return texts[0] in ("true", "1")
        case kind:
            return typed(texts[0], kind)


def _names_page(name: str) -> bool:
    return role_of(name) not in (None, "limit")


def follow_link(call: Call, reply: Fetched, link: str) -> NextPage:
    target = reply.resolve(link)
    if not target:
        return Unknown("its link to the next page is no URL")

    there, here = urlsplit(target), urlsplit(reply.url)
    query, sent = (parse_qs(each.query, keep_blank_values=True) for each in (there, here))
    changed = [name for name, texts in query.items() if texts != sent.get(name)]
    is_same_origin = origin_of(target) == origin_of(reply.url)
    is_same_place = is_same_origin and there.path == here.path

    arguments = dict(call.arguments)
    declared = []
    for argument, parameter in call.endpoint.get("parameters", {}).items():
        name = parameter.get("name", argument)
        if parameter["in"] == "query" and name in changed:
            arguments[argument] = _read_value(query[name], parameter)
            declared.append(name)

    keeps_number = "page" in map(role_of, query) and not any(map(_names_page, changed))
    if keeps_number or (is_same_place and not changed):
        return Repeat()
    # An API behind a proxy links to a name of its own, but the page's number holds here too.
    is_said = any(map(_names_page, declared)) or (is_same_place and len(declared) == len(changed))
    if is_said and not call.link:
        return Following(arguments, is_linked=True)
    if not is_same_origin:
        return Unknown(f"its link leads to another origin, {origin_of(target)}")
    return Following(call.arguments, (there.path or "/") + (there.query and f"?{there.query}"))
