"""What is particular to SQLite in changing tables. A transaction locks the whole store."""

from collections.abc import Mapping

from ...mcp import to_json
from ..layout import Layout, is_list
from ..structure import Structure
from .rows import search_table

_COLUMN_TYPES = {"string": "TEXT", "number": "REAL"}


class SqliteStructure(Structure):
    def claim(self) -> None:
        pass

    def lock_table(self, entity_name: str) -> None:
        pass

    def save_layout(self, entity_name: str, layout: Layout) -> None:
        save = """INSERT INTO _entities (name, layout) VALUES (?, ?)
            ON CONFLICT (name) DO UPDATE SET layout = excluded.layout"""
        self.sql(save, entity_name, to_json(layout))

    def column_type(self, type: str) -> str:
        return "TEXT" if is_list(type) else _COLUMN_TYPES.get(type, "INTEGER")

    def create_table(self, entity_name: str, types: Mapping[str, str]) -> None:
        """All columns at once: SQLite reads the whole schema again after each one that is added."""
        self.sql(f"""CREATE TABLE {self.quote(entity_name)} (
            id INTEGER PRIMARY KEY AUTOINCREMENT, created_at TEXT NOT NULL,
            updated_at TEXT NOT NULL, {self.define_columns(types)})""")

    def add_column(self, entity_name: str, field: str, type: str, default: object) -> None:
        table = self.quote(entity_name)
        self.sql(f"ALTER TABLE {table} ADD COLUMN {self.define_columns({field: type})}")
        if default is not None:
            self.sql(f"UPDATE {table} SET {self.quote(field)} = ?", default)

    def change_type(self, entity_name: str, field: str, type: str, values: str) -> None:
        table, column = self.quote(entity_name), self.quote(field)
        self.add_column(entity_name, "_new", type, None)
        self.sql(f"UPDATE {table} SET _new = {values}")
        self.sql(f"ALTER TABLE {table} DROP COLUMN {column}")
        self.sql(f"ALTER TABLE {table} RENAME COLUMN _new TO {column}")

    def filter_index_keys(self, field: str, type: str) -> str:
        return self.quote(field)

    def create_search_index(self, entity_name: str) -> None:
        self.sql(f"""CREATE VIRTUAL TABLE {self.quote(search_table(entity_name))}
            USING fts5(text, tokenize = 'trigram case_sensitive 1')""")

    def rename_entity(self, old: str, new: str) -> None:
        super().rename_entity(old, new)
        old_table, new_table = self.quote(search_table(old)), self.quote(search_table(new))
        self.sql(f"ALTER TABLE {old_table} RENAME TO {new_table}")

    def drop_entity(self, entity_name: str) -> None:
        super().drop_entity(entity_name)
        self.sql(f"DROP TABLE {self.quote(search_table(entity_name))}")
