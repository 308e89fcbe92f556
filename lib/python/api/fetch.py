"""One request, from its arguments to its decoded reply. Every way to call the API goes through it."""

from dataclasses import dataclass, field, replace
from typing import Any

from ..mcp import Context, Refusal, check_may_write
from .endpoint import Endpoint
from .network.credentials import without_credentials
from .network.exchange import MAX_REPLY_MIB
from .network.send import resolve_url
from .network.signed import send_signed
from .reply.decode import decode_body
from .reply.failure import error_of, is_failure
from .reply.hiding import Credential
from .request.build import build_request
from .results import WholeReply
from .settings import ApiSettings, origin_of


@dataclass(frozen=True)
class Call:
    settings: ApiSettings
    endpoint: Endpoint
    arguments: dict[str, Any]
    """None of them is None."""
    context: Context
    link: str | None = None
    """The path and query of a page that no arguments can name. It replaces theirs."""
    is_linked: bool = False
    """The page before this one linked to it, so a page without a link is the last."""


@dataclass(frozen=True)
class Fetched(WholeReply[object]):
    is_empty: bool
    """There is no body, not even JSON's null."""
    url: str
    """What was asked for, before any redirect and without credentials."""
    credentials: list[Credential] = field(repr=False)
    note: str
    withheld: str = ""
    """Why the body is left out, if it is."""

    def resolve(self, link: str) -> str | None:
        """Makes a whole URL, without credentials, of a link in the reply."""
        target = resolve_url(self.url, link)
        return target and without_credentials(target, self.credentials)


def fetch_reply(call: Call) -> Fetched:
    settings, endpoint = call.settings, call.endpoint
    request = build_request(settings, endpoint, call.arguments)
    if call.link:
        request = replace(request, url=origin_of(request.url) + call.link)
    if request.is_write:
        check_may_write()

    outcome, credentials, hide, advice = send_signed(settings, endpoint, request, call.context)
    response, is_in_doubt, note = outcome
    headers = {name: hide(value) for name, value in response.headers.items()}
    content = response.body
    body = decode_body(content, headers.get("content-type", ""), hide) if content else None
    reply = Fetched(
        response.status, headers, body, not content, request.url, credentials, hide(note)
    )
    if is_failure(reply):
        raise error_of(reply, settings.prefix, is_in_doubt, advice)

    def withheld(reason: str) -> Fetched:
        remark = " The request itself was applied." if request.is_write else ""
        return replace(reply, body=None, withheld=reason + remark)

    if content is None:
        return withheld(f"The reply is over {MAX_REPLY_MIB} MiB and was not read. Ask for less.")
    if isinstance(body, bytes) and hide(text := body.decode(errors="replace")) != text:
        return withheld("The reply is a file that holds a credential, so it is withheld.")
    return reply


def fetch_whole(call: Call) -> Fetched:
    """As `fetch_reply`, for code that must not take a missing body for an empty one."""
    reply = fetch_reply(call)
    if reply.withheld:
        raise Refusal(reply.withheld)
    return reply
