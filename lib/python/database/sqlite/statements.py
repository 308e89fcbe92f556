"""Runs one statement on an open connection, under the rules of its job."""

import re
import sqlite3
from contextlib import closing, nullcontext
from typing import Literal

from ...mcp import Refusal
from ..engine import Job, Outcome
from ..rows import Column, RowCollector, Rows, Statement, refused_by_database
from ..tokens import Token, word_at
from .deletions import refusing_deletions
from .dialect import end_of_statement, tokens_of
from .hiding import Hiding
from .instants import offering_instant
from .schema import read_shadow_tables, table_at

# The words after which a statement names a table that it may write to.
_BEFORE_TABLE = re.compile("INTO|UPDATE|FROM|TABLE|EXISTS|ON|ABORT|FAIL|IGNORE|REPLACE|ROLLBACK")


def _without_semicolons(statement: Statement, tokens: list[Token]) -> Statement:
    """The driver takes a second semicolon for a statement."""
    end = end_of_statement(tokens)
    if end is None or any(token.word != ";" for token in tokens[end:]):
        return statement
    return statement._replace(sql=statement.sql[: tokens[end].start])


def _refuse_quoted_texts(
    database: sqlite3.Connection, statement: Statement, tokens: list[Token]
) -> None:
    """SQLite takes a misspelt "name" for a text. Views and triggers rely on that, so it stays on,
    and the statement is first compiled with `name` in its place, which is never a text.
    """
    sql = statement.sql
    strict = ""
    copied = 0
    for token in tokens:
        if sql.startswith('"', token.start):
            name = sql[token.start + 1 : token.end - 1].replace('""', '"')
            strict += f"{sql[copied : token.start]} `{name.replace('`', '``')}` "
            copied = token.end
    if copied == 0:
        return

    explain = "" if word_at(tokens, 0) == "EXPLAIN" else "EXPLAIN "
    try:
        database.execute(explain + strict + sql[copied:], statement.params).close()
    except sqlite3.Error as error:
        # Any other mistake is better told of the statement as it was written.
        if str(error).startswith("no such column"):
            advice = "Double quotes hold a name, and single quotes a text."
            raise refused_by_database(str(error), advice) from None


def _refuse_shadow_tables(database: sqlite3.Connection, tokens: list[Token]) -> None:
    """The driver does not protect them, and a change to one breaks its index."""
    shadows = read_shadow_tables(database)
    for at, token in enumerate(tokens):
        index = _BEFORE_TABLE.fullmatch(token.word) and shadows.get(table_at(tokens, at + 1).name)
        if index:
            raise Refusal(f"That table belongs to the index {index}, and may not be modified.")


def _fetch_rows(
    database: sqlite3.Connection, job: Job, tokens: list[Token], until: Literal["full", "end"]
) -> Rows:
    statement = _without_semicolons(job.statement, tokens)
    guard = Hiding(database, job.rules.hide).guard(tokens) if job.rules.hide else nullcontext()

    with offering_instant(database), guard:
        _refuse_quoted_texts(database, statement, tokens)
        with closing(database.execute(statement.sql, statement.params)) as cursor:
            columns = [Column(column[0]) for column in cursor.description or ()]
            collector = RowCollector(columns, job.window)
            for row in cursor:
                collector.add(row)
                if collector.is_full and until == "full":
                    break
    return collector.finish()


def run_query(database: sqlite3.Connection, job: Job) -> Rows:
    return _fetch_rows(database, job, tokens_of(job.statement.sql), until="full")


def run_change(database: sqlite3.Connection, job: Job) -> Outcome:
    """The caller begins the transaction, and ends it."""
    tokens = tokens_of(job.statement.sql)
    _refuse_shadow_tables(database, tokens)

    with nullcontext() if job.rules.may_delete else refusing_deletions(database, tokens):
        rows = _fetch_rows(database, job, tokens, until="end")
        # A change to a view counts as none, so then count what its triggers did.
        [(changes,)] = database.execute("SELECT iif(changes(), changes(), total_changes())")
    return Outcome(changes, rows)
