"""Hides credentials that the API echoes, however it escapes them, and nothing else."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

HIDDEN_MARK = "[hidden]"

MIN_SECRET_LENGTH = 6
"""Hiding anything shorter would garble ordinary words."""

SECRET_NAME = r"(?i)key|token|secret|auth(?!or\b)|passw|credential|session|signature|jwt|sid$"

ADDRESS_NAME = r"(?i)(tenant|project|org|organi[sz]ation|workspace|team|space|partition)[-_]?key$"
"""These say where or for whom, as X-Project-Key does, and their values stand in the data."""

RANDOM_VALUE = r"(?=.*\d)(?=.*[a-z])(?=.*[A-Z])(?=.*[a-zA-Z\d]{16})[\w+/=.~-]{20,}"
"""Long, and a jumble of letters and digits, which neither a name nor a UUID is."""

WORDLIKE = "[a-zA-Z]{1,15}|[0-9]{1,15}"
"""Such a secret may be part of a longer word or number, which is no echo of it."""

WORD_START = r"(?:(?<![a-zA-Z0-9])|(?<=%[0-9a-fA-F]{2})|(?<=\\[nrt]))"

ENTITIES = {
    "&": "amp",
    "<": "lt",
    ">": "gt",
    '"': "quot",
    "'": "apos",
    "/": "sol",
    "+": "plus",
    "=": "equals",
}

Hide = Callable[[str], str]

Credential = tuple[str, str]
"""A name and a value. The name is a header's in lower case or, after a `?`, a query parameter's."""


class Login(NamedTuple):
    """What the environment holds. What is not set is empty."""

    token: str
    password: str
    basic: str
    """The user and the password, in base64."""
    headers: list[Credential]


def is_secret_name(name: str) -> bool:
    return bool(re.search(SECRET_NAME, name)) and not re.search(ADDRESS_NAME, name)


def _list_secrets(login: Login, key_headers: Sequence[str]) -> list[str]:
    declared = [name.lower() for name in key_headers]
    keys = [login.token]
    for header, value in login.headers:
        parts = (
            re.findall(r"([^=;\s]+)=([^;]*)", value) if header == "cookie" else [(header, value)]
        )
        keys += [
            text
            for name, text in parts
            if header.lower() in declared
            or is_secret_name(name)
            or re.fullmatch(RANDOM_VALUE, text)
        ]
    without_schemes = [re.sub(r"^\w+ ", "", key) for key in keys]
    secrets = [*without_schemes, login.password, login.basic]
    return [secret for secret in secrets if len(secret) >= MIN_SECRET_LENGTH]


def _spellings_of(character: str) -> str:
    """A character as it is, and as JSON, JavaScript, a URL and HTML escape it, once or twice."""
    if character.isascii() and character.isalnum():
        return character
    code = ord(character)
    entity = "|".join(filter(None, [f"#0*{code}", f"#x0*{code:x}", ENTITIES.get(character)]))
    escapes = [
        "".join(f"%(?:25)?{byte:02x}" for byte in character.encode()),
        f"&(?:amp;)?(?:{entity});",
        rf"\\{{1,4}}[ux]0{{0,3}}{code:x}",
        *([r"\+"] if character == " " else []),
    ]
    return rf"(?:(?i:{'|'.join(escapes)})|\\{{0,7}}{re.escape(character)})"


@lru_cache(64)
def _pattern_of(secret: str) -> str:
    if re.fullmatch(WORDLIKE, secret):
        return f"{WORD_START}{secret}(?![a-zA-Z0-9])"
    return "".join(map(_spellings_of, secret))


def secret_hider(login: Login, key_headers: Sequence[str] = ()) -> Hide:
    secrets = sorted(_list_secrets(login, key_headers), key=len, reverse=True)
    if not secrets:
        return str
    pattern = re.compile("|".join(map(_pattern_of, secrets)))
    return partial(pattern.sub, HIDDEN_MARK)
