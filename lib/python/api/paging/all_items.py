"""The items of every page, or a refusal. Never a part."""

from dataclasses import replace

from ...mcp import Refusal
from ..endpoint import effect_of
from ..fetch import Call, fetch_whole
from ..reply.cut import digest_of
from .bookmark import REPEAT_PROBLEM
from .clues import items_of
from .next_page import next_page_of
from .outcomes import Following, Repeat, Unknown

MAX_ITEMS = 10_000
MAX_PAGES = 1_000


def collect_items(call: Call) -> list[object]:
    endpoint = call.endpoint
    collected: list[object] = []
    seen: set[str] = set()

    def refusal(problem: str) -> Refusal:
        route = f"{endpoint['method']} {endpoint['path']}"
        return Refusal(f"Not every item of {route} could be read. {problem}")

    def refuse_if_seen(value: object) -> None:
        digest = digest_of(value)
        if digest in seen:
            raise refusal(REPEAT_PROBLEM)
        seen.add(digest)

    if effect_of(endpoint) != "read":
        raise refusal('Only a read has pages. If this is one, give its endpoint the effect "read".')

    earlier_size = 0
    for number in range(MAX_PAGES):
        reply = fetch_whole(call)
        following = next_page_of(call, reply)
        items = items_of(endpoint, reply.body)
        may_be_empty = number > 0 or isinstance(following, Following) or reply.body is None
        if items is None and not may_be_empty:
            raise refusal("Its reply holds no list.")
        if items:
            refuse_if_seen(items)
            collected += items
        if len(collected) > MAX_ITEMS:
            break

        size = len(items or [])
        if isinstance(following, Repeat):
            raise refusal(REPEAT_PROBLEM)
        if isinstance(following, Unknown):
            raise refusal(f"The next page cannot be asked for: {following.why}.")
        if not isinstance(following, Following) or (following.is_guess and size < earlier_size):
            return collected
        refuse_if_seen({"arguments": following.arguments, "link": following.link})
        call = replace(
            call, arguments=following.arguments, link=following.link, is_linked=following.is_linked
        )
        earlier_size = size
    raise refusal(f"There are over {MAX_ITEMS} items or {MAX_PAGES} pages. Ask for fewer.")
