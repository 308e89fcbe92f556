"""What a reply holds as a page: its items, and the values around them that tell of other pages."""

import re
from functools import lru_cache
from typing import NamedTuple

from ..endpoint import Endpoint
from ..results import WholeReply

MAX_DEPTH = 3
LIST_NAME = "data|items|results?|values?|records|entries|elements|content|hits|nodes|edges"
SIDE_LIST_NAME = "links|errors|warnings|messages|included|includes|facets|sort"
LINK = r"<([^<>]*)>([^<]*)"
RELATION = r'(?i);\s*rel\s*=\s*(?:"([^"]*)"|(\w+))'


class Clue(NamedTuple):
    """A plain value of the body or the headers. Its names are in the form that `plain_name` gives."""

    key: str
    path: str
    """Such as `meta.nextcursor`."""
    value: object


@lru_cache(1024)
def plain_name(name: str) -> str:
    """The same for `next_page`, `nextPage` and `X-Next-Page`."""
    return re.sub("^x-(wp-|ms-|pagination-)?|[^a-z0-9]", "", name.lower())


def _find_list(value: object, depth: int) -> list[object] | None:
    if not isinstance(value, dict) or depth == 0:
        return value if isinstance(value, list) else None
    found = []
    for key, item in value.items():
        items = _find_list(item, depth - 1)
        is_aside = re.fullmatch(SIDE_LIST_NAME, plain_name(key))
        if items is None or (is_aside and items is not item):
            continue
        likelihood = 3 if re.fullmatch(LIST_NAME, plain_name(key)) else 0 if is_aside else 1
        has_records = any(isinstance(each, dict) for each in items)
        found.append((likelihood + has_records * 1.5 + (items is item) / 4, items))
    return max(found, key=lambda each: (each[0], len(each[1])))[1] if found else None


def items_of(endpoint: Endpoint, body: object) -> list[object] | None:
    if "items" not in endpoint:
        return _find_list(body, MAX_DEPTH)
    value = body
    for key in endpoint["items"].split("."):
        value = value.get(key) if isinstance(value, dict) else None
    items = value if isinstance(value, list) else _find_list(body, MAX_DEPTH)
    # An empty list is often left out, or null.
    return [] if items is None and isinstance(body, dict) else items


def _clues_in(value: object, names: list[str]) -> list[Clue]:
    if isinstance(value, list):
        links = (
            [link for link in value if isinstance(link, dict)] if names[-1:] == ["links"] else []
        )
        members = [(str(link.get("rel")), link.get("href")) for link in links]
    elif isinstance(value, dict):
        members = list(value.items()) if len(names) < MAX_DEPTH else []
    else:
        return [Clue(names[-1], ".".join(names), value)] if names else []
    return [clue for key, item in members for clue in _clues_in(item, [*names, plain_name(key)])]


def clues_of(reply: WholeReply[object]) -> list[Clue]:
    return _clues_in(reply.body, []) + _clues_in(reply.headers, [])


def links_of(headers: dict[str, str]) -> dict[str, str]:
    """The targets of a Link header, by relation."""
    return {
        relation: target
        for target, attributes in re.findall(LINK, headers.get("link", ""))
        for quoted, bare in re.findall(RELATION, attributes)[:1]
        for relation in (quoted or bare).lower().split()
    }
