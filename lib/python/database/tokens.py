"""The words, names and signs of a statement. Each engine has its own rules for splitting them."""

import re
from typing import NamedTuple

_QUOTED_TEXT = re.compile(r"[Ee]?'|\$[^$]*\$")


class Token(NamedTuple):
    word: str
    """In upper case. Whatever is quoted is only `'` or `"` here, so it cannot pass for a keyword."""
    name: str
    """The table or column that it would name: in lower case, and without its quotes."""
    start: int
    end: int


def _unquoted(text: str) -> str:
    quote, inside = text[0], text[1:-1]
    return inside if quote == "[" else inside.replace(quote * 2, quote)


def to_token(match: re.Match[str]) -> Token:
    text = match[0]
    if text[0] in '"`[':
        return Token('"', _unquoted(text).lower(), *match.span())
    # SQLite takes a text for a name where only a name can stand.
    if _QUOTED_TEXT.match(text):
        return Token("'", _unquoted(text).lower(), *match.span())
    return Token(text.upper(), text.lower(), *match.span())


def words_of(tokens: list[Token]) -> str:
    """Each followed by a space."""
    return "".join(f"{token.word} " for token in tokens)


def word_at(tokens: list[Token], index: int) -> str:
    return tokens[index].word if index < len(tokens) else ""


def places_after(tokens: list[Token], *words: str) -> list[int]:
    """The index after each place where these words stand in a row."""
    all_words = tuple(token.word for token in tokens)
    ends = range(len(words), len(tokens) + 1)
    return [end for end in ends if all_words[end - len(words) : end] == words]


def quote_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def list_at(tokens: list[Token], start: int) -> list[list[Token]]:
    """What stands between the commas of the parentheses that open at `start`, if some do."""
    if word_at(tokens, start) != "(":
        return []

    items: list[list[Token]] = [[]]
    depth = 0
    for token in tokens[start + 1 :]:
        if depth == 0 and token.word == ")":
            break
        if depth == 0 and token.word == ",":
            items.append([])
        else:
            depth += (token.word == "(") - (token.word == ")")
            items[-1].append(token)
    return items


def names_at(tokens: list[Token], start: int) -> list[str]:
    """The names in the parentheses that open at `start`, if some do."""
    return [token.name for item in list_at(tokens, start) for token in item]
