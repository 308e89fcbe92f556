"""What the rest of this package needs from SQLite or PostgreSQL."""

import re
from collections.abc import Callable, Mapping, Sequence
from threading import Event
from typing import Literal, NamedTuple, Protocol

from .hidden import Hidden
from .rows import Rows, Statement, Window
from .tokens import Token

Access = Literal["read", "write", "full"]


class Rules(NamedTuple):
    """What the engine must hold a statement to."""

    access: Access
    hide: Sequence[str]
    """Each is a `TABLE` or a `TABLE.COLUMN` that the statement may not reach."""
    may_delete: bool
    seconds: int
    """The time limit."""


class Job(NamedTuple):
    statement: Statement
    window: Window
    rules: Rules


class Outcome(NamedTuple):
    changes: int
    rows: Rows


class Allowed(NamedTuple):
    patterns: list[str]
    """Each is tried on the start of `words_of` a statement."""
    otherwise: str


class Dialect(NamedTuple):
    tokens_of: Callable[[str], list[Token]]
    """Without the comments."""
    end_of_statement: Callable[[list[Token]], int | None]
    """The index at which the first statement ends."""
    count_placeholders: Callable[[list[Token]], int]
    """How many values the statement wants."""
    placeholders: str
    """How a message calls them."""
    allowed: Mapping[Access, Allowed]
    """The statements that a client may send to a tool of each level."""
    deletion: str
    """A pattern for `words_of` a statement that asks for a deletion."""
    trial_of: Callable[[str], Statement]
    """A statement that has the engine check this one, and not run it."""
    barred: re.Pattern[str] | None = None
    """Matches SQL that no client may send."""


class Structure(NamedTuple):
    """Queries for the database's structure. Each row is one JSON value."""

    tables: str
    """Those whose name holds the parameter."""
    definitions: str
    find_table: str
    table_parts: str
    """Takes the `sql_name` of a table."""
    comments: str | None = None
    """Each is `{table, column, text}`. None where comments stand in the definitions."""


class Engine(Protocol):
    dialect: Dialect
    structure: Structure

    async def read(self, job: Job) -> Rows:
        """Runs one statement in the engine's read-only mode."""

    async def change(self, job: Job, may_have_committed: Event) -> Outcome:
        """Runs one statement in a transaction of its own."""

    async def find_hidden(self, rules: Rules) -> Hidden: ...
