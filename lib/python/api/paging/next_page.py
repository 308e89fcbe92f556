"""Finds the page after a reply: by a link, a cursor, the last item's id, or by counting."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from ..fetch import Call, Fetched
from .clues import Clue, clues_of, items_of, links_of
from .links import follow_link
from .outcomes import Following, Last, NextPage, Repeat, Unknown
from .slots import Role, Slot, role_of, slots_of

NEXT = (
    r"(^|\.)(odata)?next(page|records)?"
    r"(link|ur[il]|href|cursor|(continuation)?token|marker|offset|start|number|key|id)?(\.|$)"
)
OPAQUE = "cursor|token|marker|key|id$"
"""The value of such a name is neither a count nor a link, whatever it looks like."""

URL_LIKE = r"^(https?://|/)|\?.*="
HAS_MORE = "(has)?(more(results|items|pages)?|next(page)?)|(is)?truncated"
IS_LAST = "(is)?last(page)?"
ABOUT_PAGES = r"((meta|metadata|pag\w+|resultinfo|info|data|result|hits)\.)*"
TOTAL = f"{ABOUT_PAGES}(total(count|results|items|elements|size|entries|records)?|odatacount)"
PAGE_COUNT = f"{ABOUT_PAGES}(totalpages|pagecount|pages|lastpage)"


def _count_of(value: object) -> int | None:
    return int(str(value)) if re.fullmatch("[0-9]{1,15}", str(value)) else None


def _is_set(clue: Clue) -> bool:
    return bool(clue.value) and clue.value is not True and clue.value != "0"


@dataclass(frozen=True)
class Page:
    items: list[object]
    clues: list[Clue]
    slots: list[Slot]

    @cached_property
    def has_more(self) -> bool | None:
        """Whether the reply says that more follows, if it says either."""
        flags = [(key, value) for key, _, value in self.clues if isinstance(value, bool)]
        said = [value for key, value in flags if re.fullmatch(HAS_MORE, key)]
        said += [not value for key, value in flags if re.fullmatch(IS_LAST, key)]
        return said[0] if said else None

    @cached_property
    def total(self) -> int | None:
        return self.count_at(lambda clue: re.fullmatch(TOTAL, clue.path))

    def count_at(self, matches: Callable[[Clue], object]) -> int | None:
        counts = (_count_of(clue.value) for clue in self.clues if matches(clue))
        return next((count for count in counts if count is not None), None)

    def slot_for(self, *roles: Role) -> Slot | None:
        return next((slot for role in roles for slot in self.slots if slot.role == role), None)

    def current(self, slot: Slot) -> int | None:
        """The number that the request gave, or else the one that the reply repeats."""

        def is_echo(clue: Clue) -> bool:
            # A reply's `count` or `size` is as often the number that it gives as the number asked for.
            is_other = clue.key in ("count", "size") or re.search(NEXT, clue.path)
            return not is_other and slot.role in (role_of(clue.key), role_of(clue.path))

        given = _count_of(slot.value)
        return self.count_at(is_echo) if given is None else given


def _move_to(slot: Slot, value: object) -> NextPage:
    return Repeat() if str(value) == str(slot.value) else Following(slot.set(value))


def _by_next_value(page: Page, clues: list[Clue]) -> NextPage | None:
    """A value that the reply calls the next one goes where its name, or else its kind, says."""

    def named(clue: Clue) -> Slot | None:
        return next(
            (slot for slot in page.slots if clue.key in (slot.key, f"next{slot.key}")), None
        )

    def fitting(clue: Clue) -> Slot | None:
        if _count_of(clue.value) is None or re.search(OPAQUE, clue.key):
            return page.slot_for("cursor", "last_id")
        if re.search("offset|start", clue.key):
            return page.slot_for("offset", "start", "cursor", "last_id")
        return page.slot_for("page", "offset", "cursor", "last_id")

    for find in (named, fitting):
        for clue in clues:
            if (slot := find(clue)) and slot.role != "limit":
                return _move_to(slot, clue.value)
    return None


def _by_cursor(page: Page) -> NextPage | None:
    """A cursor that is not called the next one, such as `end_cursor`, or an `offset` that is no count."""

    def is_cursor(clue: Clue) -> bool:
        if clue.key == "offset":
            return _count_of(clue.value) is None
        return role_of(clue.key) == "cursor" and not clue.key.startswith("start")

    cursors = [clue for clue in page.clues if is_cursor(clue) and _is_set(clue)]
    return _by_next_value(page, cursors) if page.items or page.has_more else None


def _by_item_id(page: Page) -> NextPage | None:
    backward = page.slot_for("first_id")
    is_backward = backward is not None and backward.value is not None
    after = next((slot for slot in page.slots if slot.key == "after" and page.has_more), None)
    slot = backward if is_backward else page.slot_for("last_id") or after
    item = page.items[0 if is_backward else -1] if page.items else None
    return _move_to(slot, item["id"]) if slot and isinstance(item, dict) and "id" in item else None


def _holds_count(slot: Slot) -> bool:
    return slot.value is None or _count_of(slot.value) is not None


def _by_offset(page: Page) -> NextPage | None:
    slot = page.slot_for("offset", "start")
    if not slot or not _holds_count(slot):
        return None
    is_echoed = any(clue.key == slot.key for clue in page.clues)
    if slot.role == "start" and not (slot.type == "number" and is_echoed):
        return None
    offset = (page.current(slot) or 0) + len(page.items)
    # Some count the first item as 1.
    seen = offset - 1 if slot.key == "startindex" else offset
    if not page.has_more and page.total is not None and seen >= page.total:
        return Last()
    return Following(slot.set(offset), is_guess=not page.has_more and page.total is None)


def _by_page_number(page: Page) -> NextPage | None:
    slot = page.slot_for("page")
    if not slot or not _holds_count(slot):
        return None
    current = page.current(slot)
    number = slot.first if current is None else current
    before = max(number - slot.first, 0)
    count, total = len(page.items), page.total
    pages = page.count_at(lambda clue: re.fullmatch(PAGE_COUNT, clue.path))

    # An API may give fewer than it was asked for, so a short page alone proves nothing.
    limit = page.slot_for("limit")
    size = (limit and page.current(limit)) or count
    has_all = total is not None and (
        before * size + count == total or (before + 1) * count >= total
    )
    if not page.has_more and (has_all or (pages is not None and before + 1 >= pages)):
        return Last()
    is_guess = not page.has_more and total is None and pages is None
    return Following(slot.set(number + 1), is_guess=is_guess)


def _by_counting(page: Page) -> NextPage | None:
    if page.slot_for("page", "offset") and not page.items:
        return Last()
    # A request that pages by a cursor would ignore a number beside it. `after` is often a filter.
    has_cursor = any(
        slot.role == "cursor" and slot.key != "after" and slot.value is not None
        for slot in page.slots
    )
    return None if has_cursor else _by_offset(page) or _by_page_number(page)


def _by_hints(page: Page, next_values: list[Clue], is_bare_list: bool) -> NextPage:
    """With no way to go on, this is the last page only if nothing hints at another."""
    count, total = len(page.items), page.total or 0
    cursor = page.slot_for("cursor", "last_id")
    is_first = cursor is None or cursor.value is None
    has_cursor = any(role_of(clue.key) == "cursor" and _is_set(clue) for clue in page.clues)
    if page.has_more or next_values or (count and (has_cursor or (is_first and total > count))):
        return Unknown("it says that there is more, in a way that is not recognised")

    limit = page.slot_for("limit")
    size = page.current(limit) if limit else None
    # An object that leaves out the cursor that it gave before has come to its end.
    has_ended = (not is_first and not is_bare_list) or 0 < total <= count
    may_go_on = cursor is not None and is_bare_list if size is None else count >= size
    if count and may_go_on and not has_ended:
        return Unknown("the page may be full, and it does not say what follows")
    return Last()


def _find_next(call: Call, reply: Fetched, page: Page) -> NextPage:
    next_clues = [clue for clue in page.clues if re.search(NEXT, clue.path)]
    next_values = [clue for clue in next_clues if _is_set(clue)]
    if page.has_more is False:
        return Last()
    for key, _, value in next_values:
        if not re.search(OPAQUE, key) and re.search(URL_LIKE, str(value)):
            return follow_link(call, reply, str(value))

    uses_links = (
        links_of(reply.headers).keys() & {"prev", "previous", "first", "last"}
        or call.link
        or call.is_linked
        or "link" in call.endpoint.get("replyHeaders", [])
    )
    if not next_values and (next_clues or uses_links) and not page.has_more:
        return Last()
    by_token = _by_next_value(page, next_values) or _by_cursor(page) or _by_item_id(page)
    return (
        by_token or _by_counting(page) or _by_hints(page, next_values, isinstance(reply.body, list))
    )


def next_page_of(call: Call, reply: Fetched) -> NextPage:
    body = reply.body
    items = items_of(call.endpoint, body)
    page = Page(items or [], clues_of(reply), slots_of(call))
    link = links_of(reply.headers).get("next")
    # A record has lists and totals of its own, and an empty page may leave its list out.
    if any(slot.role for slot in page.slots):
        is_page = items is not None or isinstance(body, dict)
    else:
        is_page = items is not None and not (isinstance(body, dict) and "id" in body)

    following: NextPage = Last()
    if link is not None:
        following = follow_link(call, reply, link)
    elif is_page:
        following = _find_next(call, reply, page)
    # A log that has nothing new gives its cursor back.
    return Last() if following == Repeat() and items == [] and not page.has_more else following
