"""Keeps hidden tables and columns out of descriptions. The engines keep them from SQL."""

from ..mcp import Refusal
from .tokens import Token, list_at, names_at, places_after, word_at

CONSTRAINT_STARTS = ("CONSTRAINT", "PRIMARY", "FOREIGN", "UNIQUE", "CHECK")


class Hidden:
    """By their listed names, in lower case."""

    def __init__(self) -> None:
        self.tables: set[str] = set()
        """With the views and indexes that would give away what is hidden."""
        self.columns: dict[str, set[str]] = {}
        """For each table, its hidden columns."""

    def add(self, table: str, column: str | None = None) -> None:
        """Without a column, the whole table."""
        if column is None:
            self.tables.add(table.lower())
        else:
            self.columns.setdefault(table.lower(), set()).add(column.lower())

    def has(self, table: str, column: str | None = None) -> bool:
        if table.lower() in self.tables:
            return True
        return column is not None and column.lower() in self.columns.get(table.lower(), ())

    def is_given_away(self, table: str, tokens: list[Token]) -> bool:
        """Whether a part of a table's definition names a hidden column, or refers to one."""
        if any(token.word != "'" and self.has(table, token.name) for token in tokens):
            return True

        for start in places_after(tokens, "REFERENCES"):
            end = start + (3 if word_at(tokens, start + 1) == "." else 1)
            parent = "".join(token.name for token in tokens[start:end])
            if self.has(parent) or any(self.has(parent, name) for name in names_at(tokens, end)):
                return True
        return False

    def visible_definition(self, table: str, definition: str, tokens: list[Token]) -> str:
        """A `name (column, …, constraint, …)` without the parts that give away what is hidden."""
        opening = next((at for at, token in enumerate(tokens) if token.word == "("), len(tokens))
        parts = [part for part in list_at(tokens, opening) if part]
        if not any(self.is_given_away(table, part) for part in parts):
            return definition

        kept = []
        for part in parts:
            if not self.is_given_away(table, part):
                kept.append(part)
            elif part[0].word not in CONSTRAINT_STARTS and not self.has(table, part[0].name):
                # The column itself is not hidden, so it stays, without its rules.
                has_type = word_at(part, 1) not in ("REFERENCES", "CHECK", "AS")
                kept.append(part[: 2 if has_type else 1])
        texts = [definition[part[0].start : part[-1].end] for part in kept]
        return f"{definition[: tokens[opening].end]}{', '.join(texts)})"


def unknown_to_hide(entry: str) -> Refusal:
    """A misspelt name would leave open what it was meant to hide."""
    return Refusal(
        f'This server is told to hide "{entry}", but the database has no such table or column. '
        "Its owner must correct hide in mcp-server.json, and run create-mcp-server update."
    )
