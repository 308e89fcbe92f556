"""A token request, as Authlib makes it. Authlib loads at the first one."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..sign_in.provider import Client


def write_token_request(
    url: str, client: "Client", proof: str, grant: dict[str, str]
) -> tuple[dict[str, str], str]:
    from authlib.oauth2.auth import ClientAuth
    from authlib.oauth2.rfc6749.parameters import prepare_token_request

    auth = ClientAuth(client.id, client.secret, proof, encode_client_credentials=True)
    _, headers, form = auth.prepare("POST", url, {}, prepare_token_request(**grant))
    return {name.lower(): value for name, value in headers.items()}, form
