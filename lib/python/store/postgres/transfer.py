"""The program that `create-mcp-server import` and `export` start, on PostgreSQL.

Many rows travel as one JSON value.
"""

import json
from collections.abc import Iterable, Sequence

from ...data.text import index_terms
from ..layout import Layout
from ..transfer.bulk import Bulk, NewRow, column_names, rows_with_ids, search_text_of
from ..transfer.serve import serve
from ..unique import unique_key
from .rows import index_key, words_vector


def _given_table(types: Iterable[str]) -> str:
    """A table called `given`, made of `_as_json(rows)`. Its columns are "0", "1" and so on."""
    columns = ", ".join(f'"{index}" {type}' for index, type in enumerate(types))
    return f"json_to_recordset(?::json) AS given ({columns})"


def _as_json(rows: Iterable[Sequence[object]]) -> str:
    return json.dumps([dict(enumerate(row)) for row in rows])


class PostgresBulk(Bulk):
    def lock(self, entity_name: str) -> int:
        sql, table = self.database.sql, self.database.quote(entity_name)
        sql(f"LOCK TABLE {table} IN SHARE ROW EXCLUSIVE MODE")
        [(sequence,)] = sql("SELECT pg_get_serial_sequence(?, 'id')", table)
        # A sequence that was restarted knows its next value, but has no last one.
        [(last_id,)] = sql(f"SELECT last_value - (NOT is_called)::int FROM {sequence}")
        return int(last_id)

    def find_holders(
        self, entity_name: str, group: Sequence[str], wanted: Sequence[Sequence[object]]
    ) -> list[int | None]:
        quote, layout = self.database.quote, self.rows.layout(entity_name)
        types = [self.column_type(layout["types"].get(name, "integer")) for name in group]
        is_same = " AND ".join(
            " = ".join(
                unique_key(self.rows, name, side, layout)
                for side in (f"record.{quote(name)}", f'given."{index}"')
            )
            for index, name in enumerate(group)
        )
        holder = f"SELECT id FROM {quote(entity_name)} record WHERE {is_same} FOR KEY SHARE"
        query = f"SELECT ({holder}) FROM {_given_table(types)}"
        return [id for (id,) in self.database.sql(query, _as_json(wanted))]

    def insert_numbers(self, table: str, rows: Sequence[Sequence[int]]) -> None:
        given = _given_table("bigint" for _ in rows[0])
        self.database.sql(f"INSERT INTO {table} SELECT * FROM {given}", _as_json(rows))

    def finish(self, entity_name: str, last_id: int) -> None:
        sql, table = self.database.sql, self.database.quote(entity_name)
        sql("SELECT setval(pg_get_serial_sequence(?, 'id'), ?)", table, last_id)
        # Until it has counted again, the planner takes the table for as small as it was.
        sql(f"ANALYZE {table}")

    def _insert_rows(
        self, entity_name: str, layout: Layout, rows: Sequence[NewRow]
    ) -> list[NewRow]:
        quote = self.database.quote
        names = column_names(layout)
        types = [
            "bigint",
            "timestamptz",
            "timestamptz",
            *map(self.column_type, layout["types"].values()),
        ]
        columns = ", ".join(map(quote, names))
        values = ", ".join(f'"{index}"' for index in range(1, len(names) + 2))
        words = words_vector('"0"')
        insert = f"""INSERT INTO {quote(entity_name)} (_words, _search, {columns})
            SELECT {words}, {values} FROM {_given_table(["text", "text", *types])}
            ON CONFLICT DO NOTHING RETURNING id"""
        texts = [search_text_of(row, layout) for row in rows]
        given = (
            [index_terms(text), text, *(row[name] for name in names)]
            for text, row in zip(texts, rows, strict=True)
        )
        return rows_with_ids(rows, [id for (id,) in self.database.sql(insert, _as_json(given))])

    def _index_items(self, entity_name: str, field: str, rows: Sequence[NewRow]) -> None:
        """One statement for them all is much faster here."""
        insert = f"""INSERT INTO {self.rows.LIST_ITEMS}
            SELECT DISTINCT ?, ?, {index_key('unnest("1")')}, "0"
            FROM {_given_table(["bigint", "text[]"])}"""
        lists = _as_json((row["id"], row[field]) for row in rows if row[field])
        self.database.sql(insert, entity_name, field, lists)


if __name__ == "__main__":
    serve(PostgresBulk)
