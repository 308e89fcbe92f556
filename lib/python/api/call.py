"""A call's result for a model. The body is never held to the document's schema: real APIs drift."""

from dataclasses import replace

from ..mcp import Body, Refusal, Reply, to_json
from .endpoint import Arguments, effect_of
from .fetch import Call, Fetched, fetch_reply
from .paging.bookmark import REPEAT_PROBLEM, Bookmark, fields_of, read_bookmark, with_bookmark
from .paging.next_page import next_page_of
from .paging.outcomes import Following, Repeat, Unknown
from .reply.cut import CUT_MARK, cut_part, describe_position, digest_at
from .reply.fields import list_paths, matches_any, select_fields
from .reply.result import attach, headers_of
from .results import ApiReply, Result

MAX_BODY_BYTES = 30_000


def _note(result: Result, text: str) -> None:
    if text:
        result["note"] = f"{result['note']} {text}" if "note" in result else text


def _note_cut(result: Result, text: str) -> None:
    result["truncated"] = True
    _note(result, text)


def _add_next_page(result: Result, call: Call, reply: Fetched) -> None:
    match next_page_of(call, reply):
        case Following(arguments, link):
            result["next"] = with_bookmark(replace(call, arguments=arguments), Bookmark(link))
        case Repeat():
            result["next"] = with_bookmark(call, Bookmark(repeats=True))
            _note_cut(result, REPEAT_PROBLEM)
        case Unknown(why):
            _note_cut(result, f"This may not be the last page: {why}.")


def _add_data(result: Result, call: Call, body: object, bookmark: Bookmark) -> None:
    is_read = effect_of(call.endpoint) == "read"
    fields, position = fields_of(call), bookmark.position
    whole = select_fields(body, fields) if fields else body
    if position and bookmark.digest != digest_at(whole, position):
        raise Refusal(
            "The reply has changed since its last part, so the rest would not fit on. Start again "
            'without the "next:from" entry of reply_fields, and leave out fields that always change.'
        )

    if fields and not matches_any(body, fields) and (paths := list_paths(body)):
        _note(result, f"reply_fields match nothing. The reply has: {paths}.")
    if position:
        _note(result, f"This part starts at {describe_position(whole, position)}.")
    result["body"], rest = cut_part(whole, position, MAX_BODY_BYTES, "" if is_read else CUT_MARK)
    if not rest:
        return

    advice = "Call again with next for the rest." if is_read else "Do not send the request again."
    _note_cut(result, f"The body is cut before {describe_position(whole, rest)}. {advice}")
    depth = 1 if isinstance(whole, list) else 2
    if not fields and not position and (choice := list_paths(whole, depth)):
        _note(result, f"To get less, name some of these in reply_fields: {choice}.")
    if is_read:
        result["next"] = with_bookmark(call, Bookmark(call.link, rest, digest_at(whole, rest)))


def _add_body(shown: ApiReply, call: Call, reply: Fetched, bookmark: Bookmark) -> None:
    result = shown.data
    if reply.withheld:
        _note_cut(result, reply.withheld)
    elif isinstance(reply.body, bytes):
        note, shown.content = attach(reply.body, reply.headers.get("content-type", ""))
        (_note if shown.content else _note_cut)(result, note)
    elif reply.is_empty and not bookmark.position:
        # Some APIs say what they have made only in this header.
        location = reply.headers.get("location", "")[:2000]
        _note(result, reply.note or (location and f"Location: {location}"))
    else:
        _add_data(result, call, reply.body, bookmark)


def _leave_out_fixed(result: Result, fixed: Arguments) -> None:
    if "next" not in result:
        return
    following = result.pop("next")
    for name, value in fixed.items():
        if str(following.get(name, value)) != str(value):
            _note_cut(result, f"This is not the last page, but this tool cannot change {name}.")
            return
    result["next"] = {name: value for name, value in following.items() if name not in fixed}


def call_for_model(given: Call, fixed: Arguments | None = None) -> ApiReply:
    is_read = effect_of(given.endpoint) == "read"
    bookmark = read_bookmark(given) if is_read else Bookmark()
    call = replace(given, link=bookmark.link)
    reply = fetch_reply(call)

    shown: ApiReply = Reply({"status": reply.status}, [])
    if headers := headers_of(call.endpoint, reply.headers):
        shown.data["headers"] = headers
    _add_body(shown, call, reply, bookmark)
    if is_read and "next" not in shown.data:
        _add_next_page(shown.data, call, reply)
    if fixed:
        _leave_out_fixed(shown.data, fixed)
    return shown


def read_resource(call: Call) -> Body:
    reply = call_for_model(call)
    for file in reply.content:
        if file["type"] == "image":
            return {"blob": file["data"], "mimeType": file["mimeType"]}
        return {"blob": file["resource"]["blob"], "mimeType": file["resource"]["mimeType"]}

    # Only the whole result can say that its body is not all there is.
    is_part = reply.data.get("truncated") or "next" in reply.data
    value = reply.data if is_part else reply.data.get("body", "")
    if isinstance(value, str):
        return {"text": value, "mimeType": "text/plain"}
    return {"text": to_json(value), "mimeType": "application/json"}
