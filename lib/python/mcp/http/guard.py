"""What authorization must do, and the parts of RFC 6750 that any kind of it needs."""

from abc import ABC, abstractmethod

from fastmcp.server.auth import AccessToken
from starlette.requests import Request

from ..protocol import Params
from .request import Answer, Message


class Guard(ABC):
    max_streams: int | None = None
    """How many streams each caller may hold open, where callers can be told apart."""

    async def publish(self, request: Request) -> Params | None:
        """A document that anyone may read, if the request is for one."""
        return None

    @abstractmethod
    async def identify(self, request: Request) -> AccessToken:
        """Raises a challenge for a stranger."""

    async def permit(self, request: Request, caller: AccessToken, message: Message) -> None:
        """Raises a challenge if the caller may not send this message."""
        return None


def bearer_token(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token if scheme.lower() == "bearer" else ""


def unauthorized(token: str, fault: str, **more: str) -> Answer:
    """A request with no token has made no error, and is only told what it needs."""
    if not token:
        return challenge(401, **more)
    return challenge(401, error="invalid_token", error_description=fault, **more)


def challenge(status: int, **fields: str) -> Answer:
    """An answer in the form of RFC 6750. No value may hold a client's text."""
    header = ", ".join(f'{name}="{value}"' for name, value in fields.items())
    return Answer(status, fields, {"www-authenticate": f"Bearer {header}"})
