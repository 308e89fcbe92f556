"""Sends a request with the credentials that are due to it, and renews a token that the API refuses."""

from typing import NamedTuple

from ...mcp import Context, Refusal, credentials_for
from ..endpoint import Endpoint
from ..reply.hiding import Credential, Hide, secret_hider
from ..request.build import ApiRequest
from ..settings import ApiSettings, belongs_to_api, read_seconds
from ..sign_in.tokens import access_token, acts_as_caller, way_for
from .credentials import credentials_of, read_login
from .send import Outcome, send


class Signed(NamedTuple):
    outcome: Outcome
    credentials: list[Credential]
    hide: Hide
    advice: str = ""
    """What to do about a 401, if the request had a token from a provider."""


def send_signed(
    settings: ApiSettings, endpoint: Endpoint, request: ApiRequest, context: Context
) -> Signed:
    is_own = belongs_to_api(settings, request.url)
    hooked = credentials_for(settings.source, context) if is_own else {}
    login = read_login(settings, hooked, acts_as_caller(settings, context))
    fixed = credentials_of(settings, endpoint, login, request) if is_own else []

    def send_with(*tokens: str) -> Signed:
        bearers = [("authorization", f"Bearer {token}") for token in tokens]
        credentials = fixed + bearers[:1]
        hide = secret_hider(login._replace(headers=login.headers + bearers), settings.key_headers)
        try:
            outcome = send(request, credentials, read_seconds(settings), context)
        except Refusal as refusal:
            raise Refusal(hide(str(refusal))) from None
        return Signed(outcome, credentials, hide)

    names = {*request.headers, *dict(fixed)}
    needs_token = is_own and not endpoint.get("anonymous") and "authorization" not in names
    way = way_for(settings, context) if needs_token else None
    if not way:
        return send_with()

    token = access_token(settings, way, context)
    signed = send_with(token)
    if signed.outcome.response.status == 401 and not signed.outcome.is_in_doubt:
        signed = send_with(access_token(settings, way, context, token), token)
    return signed._replace(advice=f"The API did not accept the provider's token. {way.advice}")
