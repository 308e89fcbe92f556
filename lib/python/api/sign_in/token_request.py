"""A token request by RFC 6749, for a project that has no library to make one."""

import base64
from urllib.parse import urlencode

from ..request.styles import percent_encode
from .provider import Client


def write_token_request(
    _url: str, client: Client, proof: str, grant: dict[str, str]
) -> tuple[dict[str, str], str]:
    if proof == "client_secret_basic":
        pair = f"{percent_encode(client.id)}:{percent_encode(client.secret)}"
        basic = base64.b64encode(pair.encode()).decode()
        return {"authorization": f"Basic {basic}"}, urlencode(grant)
    secret = {"client_secret": client.secret} if proof == "client_secret_post" else {}
    return {}, urlencode(grant | {"client_id": client.id} | secret)
