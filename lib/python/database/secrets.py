"""Tells by its name whether a column holds a secret.

This guards against `SELECT *`, not against a client that means to read it.
"""

import re

HIDDEN = "[hidden]"

_SECRETS = [
    "pass(word|wd|phrase|code)|pwd|(user|admin|smtp|db)pass|(pass|pw|pin)(hash|digest)",
    "secret|token|credential|cvv|cvc|(recovery|backup)code|otp(seed|code)",
    "(api|access|secret|private|signing|encryption|session|master|auth|activation|reset)key",
]
# What may follow, since it says only in which form the secret is kept.
_FORMS = "hash(ed)?|digest|salt|enc(rypted)?|crypt|ciphertext|plain|text|value|hex|pem|json"

# Tried on a name's letters alone, since PostgreSQL makes `passwordHash` one word.
_SECRET = f"({'|'.join(_SECRETS)})s?({_FORMS}|base|sha|md)*$"
# Flags, prices, and the tokens of paging and of language models.
_HARMLESS = "^(is|has)_|(^|_)per_token$|(page|sync|continuation)_?token$|tokens$"


def names_secret(column: str) -> bool:
    words = re.sub("(?<=[a-z])(?=[A-Z])|[^A-Za-z]+", "_", column).lower()
    return bool(re.search(_SECRET, words.replace("_", ""))) and not re.search(_HARMLESS, words)
