"""What is particular to PostgreSQL in finding records."""

import re
from collections.abc import Sequence
from typing import Any

from ...data.text import Word
from ..database import Fragment, join_fragments
from ..entity import Entity, Fields
from ..layout import type_of
from ..reads import Reads, Selection
from .database import PostgresDatabase
from .rows import FILTERED_ID, INDEXED_LENGTH, index_key


class PostgresReads(Reads):
    database: PostgresDatabase

    def holds_words(
        self, entity_name: str, words: Sequence[Word], is_narrowed: bool = False
    ) -> list[Fragment]:
        return [self.holds_any(entity_name, [text], [term] if term else []) for text, term in words]

    def holds_any(self, entity_name: str, parts: Sequence[str], terms: Sequence[str]) -> Fragment:
        escaped = [re.sub(r"[\\%_]", r"\\\g<0>", part) for part in parts]
        ways = [Fragment("record._search LIKE ?", [f"%{part}%"]) for part in escaped]
        if terms:
            ways.append(Fragment("record._words @@ to_tsquery('english', ?)", [_any_of(terms)]))
        either = join_fragments(ways, " OR ")
        return Fragment(f"({either.sql})", either.values)

    def rank(self, entity: Entity[Any], terms: Sequence[str], limit: int) -> list[int]:
        where = self._where_visible(entity, [Fragment("_words @@ _wanted")])
        query = f"""SELECT id FROM {self.database.quote(entity.name)} record,
            to_tsquery('english', ?) AS _wanted
            WHERE {where.sql} ORDER BY ts_rank(_words, _wanted) DESC, id DESC LIMIT ?"""
        return [id for (id,) in self.database.sql(query, _any_of(terms), *where.values, limit)]

    def order_of(self, ids: list[int]) -> Fragment:
        return Fragment("array_position(?::bigint[], record.id)", [ids])

    def lacks_search_index(self, entity: Entity[Any]) -> bool:
        indexes = [f"{entity.name}:search", f"{entity.name}:words"]
        return bool(entity.search) and not all(map(self.database.exists, indexes))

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


def _any_of(terms: Sequence[str]) -> str:
    """A term has only letters and digits, so none holds a quote."""
    return " | ".join(f"'{term}'" for term in terms)
