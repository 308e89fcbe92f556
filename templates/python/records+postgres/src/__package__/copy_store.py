"""Copies a SQLite store into the database in MCP_DATABASE, all of it or nothing.

Ids are kept, and so are removed fields and entities. Nothing imports this file: delete it once it
has done its job.
"""

import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from .entities import ENTITIES
from .mcp import Refusal
from .store.database import atomic, open_database, quote, sql
from .store.layout import Layout, is_list, to_layout
from .store.migration import migrate
from .store.rows import stored_layouts
from .store.structure import claim_store, column_type, create_table, save_layout

SQLITE_APPLICATION_ID = 0x4D435053
SQLITE_FORMAT = 1
MAX_PARAMETERS = 10_000


def _open_source(file: Path) -> sqlite3.Connection:
    source = sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)
    # One snapshot, even if a server still writes to the file.
    source.execute("BEGIN")
    header = source.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
    if header[0] != SQLITE_APPLICATION_ID:
        raise Refusal("it is not a record store")
    if header[1] != SQLITE_FORMAT:
        raise Refusal("a newer version of this server wrote it")
    return source


def _refuse_if_used(name: str) -> None:
    sql(f"LOCK TABLE {quote(name)}")
    if sql(f"SELECT 1 FROM {quote(name)} LIMIT 1"):
        raise Refusal(f"the database already has {name} records")


def _prepare_table(name: str, source: Layout, existing: Layout | None) -> None:
    """Gives the table the source's columns, so that `migrate` treats it as it would the source."""
    if existing is None:
        create_table(name, source["types"])
    else:
        for field in existing["types"]:
            sql(f"ALTER TABLE {quote(name)} DROP COLUMN {quote(field)}")
        for field, type in source["types"].items():
            sql(f"ALTER TABLE {quote(name)} ADD COLUMN {quote(field)} {column_type(type)}")
    save_layout(name, to_layout({"types": source["types"], "defaults": source["defaults"]}))


def _to_column(value: object, type: str) -> object:
    if is_list(type) and isinstance(value, str):
        return json.loads(value)
    return bool(value) if type == "boolean" and value is not None else value


def _copy_rows(source: sqlite3.Connection, name: str, types: dict[str, str]) -> int:
    cursor = source.execute(f'SELECT * FROM "{name}" ORDER BY id')
    names = [column[0] for column in cursor.description]
    insert = f"INSERT INTO {quote(name)} ({', '.join(map(quote, names))}) VALUES "
    marks = f"({', '.join('%s' for _ in names)})"
    count = 0
    while rows := cursor.fetchmany(MAX_PARAMETERS // len(names)):
        cells = (cell for row in rows for cell in zip(row, names, strict=True))
        values = (_to_column(value, types.get(field, "")) for value, field in cells)
        sql(insert + ", ".join(marks for _ in rows), *values)
        count += len(rows)
    return count


def _skip_used_ids(source: sqlite3.Connection, name: str) -> None:
    """The ids of records that were deleted, in either store, stay used."""
    [(theirs,)] = source.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = ?", [name])
    [(ours,)] = sql("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))", quote(name))
    sql(f"ALTER TABLE {quote(name)} ALTER COLUMN id RESTART WITH {max(theirs or 0, ours or 0) + 1}")


@atomic
def _copy_store(source: sqlite3.Connection) -> list[str]:
    claim_store()
    rows = source.execute("SELECT name, layout FROM _entities")
    layouts = {name: to_layout(json.loads(layout)) for name, layout in rows}
    existing = stored_layouts()
    for name in existing:
        if name in layouts or any(entity.name == name for entity in ENTITIES):
            _refuse_if_used(name)

    counts = []
    for name, layout in layouts.items():
        _prepare_table(name, layout, existing.get(name))
        counts.append(f"{name}: {_copy_rows(source, name, layout['types'])}")
        _skip_used_ids(source, name)
    migrate(ENTITIES)
    return counts


def main() -> None:
    file = Path(sys.argv[1] if sys.argv[1:] else "data/store.db").resolve()
    try:
        open_database()
        with closing(_open_source(file)) as source:
            counts = _copy_store(source)
    except (Refusal, sqlite3.Error) as error:
        sys.exit(f"Nothing was copied from {file}: {error}")
    print(f"Copied the records of {file} ({', '.join(counts)}).")


if __name__ == "__main__":
    main()
