"""What may follow a page."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Last:
    pass


@dataclass(frozen=True)
class Following:
    arguments: dict[str, Any]
    link: str | None = None
    is_linked: bool = False
    is_guess: bool = False
    """Nothing says that the page exists."""


@dataclass(frozen=True)
class Repeat:
    pass


@dataclass(frozen=True)
class Unknown:
    """There is more, or may be, and no way to ask for it."""

    why: str


NextPage = Last | Following | Repeat | Unknown
