"""What is particular to PostgreSQL in finding records."""

import re
from collections.abc import Sequence
from typing import Any

from ..database import Fragment
from ..entity import Entity, Fields
from ..layout import type_of
from ..reads import Reads, Selection
from .database import PostgresDatabase
from .rows import FILTERED_ID, INDEXED_LENGTH, index_key, search_index


class PostgresReads(Reads):
    database: PostgresDatabase

    def holds_words(self, entity_name: str, words: Sequence[str]) -> list[Fragment]:
        escaped = [re.sub(r"[\\%_]", r"\\\g<0>", word) for word in words]
        return [Fragment("record._search LIKE ?", [f"%{word}%"]) for word in escaped]

    def lacks_search_index(self, entity: Entity[Any]) -> bool:
        return bool(entity.search) and not self.database.exists(search_index(entity.name))

    def _matching(self, entity: Entity[Any], filters: Fields) -> Selection:
        quote = self.database.quote
        source = f"{quote(entity.name)} record"
        order = FILTERED_ID if filters else "id"
        conditions: list[Fragment] = []
        lists = [name for name in filters if entity.fields[name]["type"] == "array"]
        driver = next((name for name in lists if name in entity.filters), None)

        for name, value in filters.items():
            column, type = f"record.{quote(name)}", type_of(entity, name)
            exact = f"? = ANY({column})" if name in lists else f"? = {column}"
            if name not in lists:
                indexed = f"{index_key(column, type)} = {index_key('?', type)}"
                conditions.append(Fragment(indexed, [value]))
            elif name == driver:
                # One list's indexed items drive the query. Other lists are checked in each record.
                source = f"_mcp_list_items item JOIN {source} ON record.id = item.{FILTERED_ID}"
                order = "item.id"
                indexed = f"(item.entity, item.field, item.value) = (?, ?, {index_key('?')})"
                conditions.append(Fragment(indexed, [entity.name, name, value]))
            if (name in lists and name != driver) or len(str(value)) >= INDEXED_LENGTH:
                conditions.append(Fragment(exact, [value]))
        return Selection(source, conditions, order)

    def _containing(self, entity: Entity[Any], words: Sequence[str]) -> Selection:
        source = f"{self.database.quote(entity.name)} record"
        return Selection(source, self.holds_words(entity.name, words), "id")
