"""Copies a SQLite store into PostgreSQL, all of it or nothing.

Ids are kept, and so are removed fields and entities.
"""

import json
import sqlite3
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

from ...mcp import Refusal
from ...mcp.env_files import load_env_files
from ..database import placeholders
from ..history.rewrite import purge_history
from ..layout import APPLICATION_ID, FORMAT, Layout, is_list, parse_layout, to_layout
from ..store import Store
from ..structure import Structure

MAX_PARAMETERS = 10_000


def copy_from_sqlite(store: Store, arguments: Sequence[str]) -> None:
    """Runs as a command, whose one argument is the file."""
    file = Path(arguments[0] if arguments else "data/store.db").resolve()
    database = store.engine.database
    try:
        load_env_files()
        database.open(may_create=True)
        with closing(_open_source(file)) as source:
            counts = database.repeat_on_deadlock(lambda: _copy_store(source, store))
    except (Refusal, sqlite3.Error) as error:
        sys.exit(f"Nothing was copied from {file}: {error}")
    print(f"Copied the records of {file} ({', '.join(counts)}).")


def _open_source(file: Path) -> sqlite3.Connection:
    source = sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)
    # One snapshot, even if a server still writes to the file.
    source.execute("BEGIN")
    header = source.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
    if header[0] != APPLICATION_ID:
        raise Refusal("it is not a record store")
    if header[1] > FORMAT:
        raise Refusal("a newer version of this server wrote it")
    return source


def _copy_store(source: sqlite3.Connection, store: Store) -> list[str]:
    [(version,)] = source.execute("PRAGMA user_version")
    rows = source.execute(f"SELECT name, layout FROM {'_entities' if version == 1 else '_layouts'}")
    layouts = {name: parse_layout(layout) for name, layout in rows}
    target = store.engine.load_structure()
    with store.engine.database.transaction():
        target.claim()
        existing = store.engine.rows.layouts()
        for name in existing:
            if (name in layouts or name in store.entities) and target.has_records(name):
                raise Refusal(f"the database already has {name} records")

        counts = []
        for name, layout in layouts.items():
            _prepare_table(target, name, layout, existing.get(name))
            counts.append(f"{name}: {_copy_rows(source, target, name, name, layout['types'])}")
            _skip_used_ids(source, target, name)
        if version > 1:
            _copy_history(source, target)
        store.migrate()
    return counts


def _prepare_table(target: Structure, name: str, source: Layout, existing: Layout | None) -> None:
    """Gives the table the source's columns, so that a migration treats it as it would the source."""
    if existing is None:
        target.create_table(name, source["types"])
    else:
        for field in existing["types"]:
            target.drop_field(name, field)
        for field, type in source["types"].items():
            target.add_column(name, field, type, None)
    target.save_layout(name, to_layout({**source, "search": [], "filters": [], "unique": []}))


def _to_column(value: object, type: str) -> object:
    if is_list(type) and isinstance(value, str):
        return json.loads(value)
    return bool(value) if type == "boolean" and value is not None else value


def _copy_rows(
    source: sqlite3.Connection, target: Structure, name: str, copy: str, types: Mapping[str, str]
) -> int:
    cursor = source.execute(f'SELECT * FROM "{name}" ORDER BY rowid')
    names = [column[0] for column in cursor.description]
    insert = f"INSERT INTO {target.quote(copy)} ({', '.join(map(target.quote, names))}) VALUES "
    count = 0
    while rows := cursor.fetchmany(MAX_PARAMETERS // len(names)):
        cells = (cell for row in rows for cell in zip(row, names, strict=True))
        values = (_to_column(value, types.get(field, "")) for value, field in cells)
        target.sql(insert + ", ".join([f"({placeholders(names)})"] * len(rows)), *values)
        count += len(rows)
    return count


def _copy_history(source: sqlite3.Connection, target: Structure) -> None:
    """It replaces any history of the database's own, whose ids would now mean other records."""
    purge_history(target.rows)
    for name, key in (("_changes", "id"), ("_history", "position")):
        copy = f"_mcp{name}"
        _copy_rows(source, target, name, copy, {})
        [(last,)] = target.sql(f"SELECT coalesce(max({key}), 0) FROM {copy}")
        target.sql(f"ALTER TABLE {copy} ALTER COLUMN {key} RESTART WITH {last + 1}")


def _skip_used_ids(source: sqlite3.Connection, target: Structure, name: str) -> None:
    """The ids of records that were deleted, in either store, stay used."""
    table = target.quote(name)
    [(theirs,)] = source.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = ?", [name])
    [(ours,)] = target.sql("SELECT pg_sequence_last_value(pg_get_serial_sequence(?, 'id'))", table)
    next_id = max(theirs or 0, ours or 0) + 1
    target.sql(f"ALTER TABLE {table} ALTER COLUMN id RESTART WITH {next_id}")
