"""What is particular to SQLite in finding records."""

from collections.abc import Sequence
from typing import Any

from ..database import Fragment, join_fragments
from ..entity import Entity, Fields
from ..reads import Reads, Selection
from .rows import search_table

SHORTEST_INDEXED_WORD = 3


class SqliteReads(Reads):
    def holds_words(self, entity_name: str, words: Sequence[str]) -> list[Fragment]:
        if not words:
            return []
        where = join_fragments(self._word_conditions(words), " AND ")
        table = self.database.quote(search_table(entity_name))
        matches = f"SELECT found.rowid FROM {table} found WHERE {where.sql}"
        return [Fragment(f"record.id IN ({matches})", where.values)]

    def lacks_search_index(self, entity: Entity[Any]) -> bool:
        query = "SELECT 1 FROM sqlite_master WHERE name = ?"
        return not self.database.sql(query, search_table(entity.name))

    def _matching(self, entity: Entity[Any], filters: Fields) -> Selection:
        quote = self.database.quote
        item_tables: list[str] = []
        conditions: list[Fragment] = []
        for name, value in filters.items():
            column = f"record.{quote(name)}"
            if entity.fields[name]["type"] != "array":
                conditions.append(Fragment(f"{column} = ?", [value]))
            elif name not in entity.filters:
                conditions.append(
                    Fragment(f"? IN (SELECT value FROM json_each({column}))", [value])
                )
            else:
                item = f"item{len(item_tables)}"
                item_tables.append(f"_list_items {item}")
                key = f"({item}.entity, {item}.field, {item}.value, {item}.id)"
                is_item = f"{key} = (?, ?, ?, record.id)"
                conditions.append(Fragment(is_item, [entity.name, name, value]))

        source = ", ".join([*item_tables, f"{quote(entity.name)} record"])
        return Selection(source, conditions, "item0.id" if item_tables else "record.id")

    def _containing(self, entity: Entity[Any], words: Sequence[str]) -> Selection:
        quote = self.database.quote
        source = f"""{quote(search_table(entity.name))} found
            CROSS JOIN {quote(entity.name)} record ON record.id = found.rowid"""
        return Selection(source, self._word_conditions(words), "found.rowid")

    def _word_conditions(self, words: Sequence[str]) -> list[Fragment]:
        """What a search table called `found` must hold."""
        indexed = [word for word in words if len(word) >= SHORTEST_INDEXED_WORD]
        short = [Fragment("instr(found.text, ?)", [word]) for word in words if word not in indexed]
        phrases = " ".join(map(self.database.quote, indexed))
        return [*short, Fragment("found.text MATCH ?", [phrases])] if indexed else short
