"""What `next` has to say and no parameter can. It travels in `reply_fields`, which every tool has."""

import hmac
import os
import re
from dataclasses import dataclass, replace
from typing import Any

from ...mcp import Refusal
from ..fetch import Call
from ..reply.cut import Position
from ..request.build import build_request
from ..settings import read_variable

PREFIX = "next:"
FROM = r"next:from:([0-9]{1,15}(?:\.[0-9]{1,15})*):(\w+)"
PAGE = r"next:page:([0-9a-f]+):(/.*)"
REPEATS = "next:repeats"
MIN_KEY_LENGTH = 20
PROCESS_KEY = os.urandom(32)

REPEAT_PROBLEM = "The API gives the same page again, so the rest cannot be reached."


@dataclass(frozen=True)
class Bookmark:
    link: str | None = None
    """The path and query of the page."""
    position: Position = ()
    """Where the page's body was cut."""
    digest: str = ""
    """Of what was cut."""
    repeats: bool = False
    """The page named itself as the next."""


def _signature_of(call: Call, link: str) -> str:
    """A model must not choose a path of its own. A shared secret lets another process go on."""
    shared = [os.environ.get("MCP_STATE_KEY", ""), read_variable(call.settings, "TOKEN")]
    key = next((os.fsencode(each) for each in shared if len(each) >= MIN_KEY_LENGTH), PROCESS_KEY)
    request = build_request(call.settings, call.endpoint, call.arguments)
    return hmac.digest(key, f"{request.method} {request.url} {link}".encode(), "sha256").hex()[:24]


def _entries_of(call: Call) -> list[str]:
    return [str(entry) for entry in call.arguments.get("reply_fields", [])]


def fields_of(call: Call) -> list[str]:
    return [entry for entry in _entries_of(call) if not entry.startswith(PREFIX)]


def read_bookmark(call: Call) -> Bookmark:
    bookmark = Bookmark()
    for entry in _entries_of(call):
        page = re.fullmatch(PAGE, entry)
        if cut := re.fullmatch(FROM, entry):
            position = tuple(int(index) for index in cut[1].split("."))
            bookmark = replace(bookmark, position=position, digest=cut[2])
        elif page and hmac.compare_digest(page[1], _signature_of(call, page[2])):
            bookmark = replace(bookmark, link=page[2])
        elif entry == REPEATS:
            raise Refusal(REPEAT_PROBLEM)
        elif entry.startswith(PREFIX):
            raise Refusal(
                f'The "{PREFIX}" entry of reply_fields does not fit these arguments, or is from '
                "before a restart. Start again without it."
            )
    return bookmark


def with_bookmark(call: Call, bookmark: Bookmark) -> dict[str, Any]:
    """The call's arguments, with this bookmark in place of any earlier one."""
    entries = fields_of(call)
    if bookmark.link:
        entries.append(f"{PREFIX}page:{_signature_of(call, bookmark.link)}:{bookmark.link}")
    if bookmark.position:
        entries.append(f"{PREFIX}from:{'.'.join(map(str, bookmark.position))}:{bookmark.digest}")
    if bookmark.repeats:
        entries.append(REPEATS)
    is_needed = entries or _entries_of(call)
    return call.arguments | {"reply_fields": entries} if is_needed else call.arguments
