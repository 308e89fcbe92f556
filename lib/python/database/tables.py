"""Lists and describes the tables and views."""

import asyncio
import json
import re
from collections import defaultdict
from typing import Any
from urllib.parse import quote

from ..mcp import Page, Refusal
from .hidden import Hidden
from .limits import SAMPLE_SIZE, STRUCTURE_SIZE, WHOLE_SCHEMA_SIZE
from .rows import Statement
from .runner import Runner
from .tokens import quote_name

MATCHES_PER_PAGE = 30


def _offset_of(cursor: str | None) -> int:
    if cursor and not re.fullmatch("[0-9]{1,9}", cursor):
        raise Refusal("Unknown cursor. Start again without one.")
    return int(cursor or 0)


class Tables:
    def __init__(self, runner: Runner, name: str) -> None:
        """`name` starts the names of the tools, and the URIs."""
        self._runner = runner
        self._name = name
        self._queries = runner.engine.structure
        self._tokens_of = runner.engine.dialect.tokens_of

    def uri_of(self, table: str) -> str:
        return f"{self._name.replace('_', '-')}://tables/" + quote(table, safe="!'()*")

    async def named(self, text: str, cursor: str | None = None) -> Page[dict[str, str]]:
        """Those whose name holds the text."""
        hidden = await self._runner.find_hidden()
        page = await self._read_page(self._queries.tables, [text], cursor)
        page["items"] = [table for table in page["items"] if not hidden.has(table["name"])]
        return page

    async def search(self, query: str, cursor: str | None) -> Page[dict[str, str]]:
        from .table_ranking import details_of, rank_tables

        start = _offset_of(cursor)
        hidden = await self._runner.find_hidden()
        comments: defaultdict[str, str] = defaultdict(str)
        for comment in await self._read_all(self._queries.comments):
            if not hidden.has(comment["table"], comment["column"]):
                comments[comment["table"]] += f" {comment['text']}"
        defined = await self._read_all(self._queries.definitions)
        tables = [table for table in defined if not hidden.has(table["name"])]

        def texts_of(table: dict[str, str]) -> tuple[str, str]:
            self._trim_definition(hidden, table)
            details = details_of(table["definition"], self._tokens_of(table["definition"]))
            return table["name"], details + comments[table["name"]]

        found = await asyncio.to_thread(lambda: rank_tables(list(map(texts_of, tables)), query))
        end = start + MATCHES_PER_PAGE
        items = [
            {"name": tables[at]["name"], "type": tables[at]["type"]} for at in found[start:end]
        ]
        return {"items": items, "nextCursor": str(end)} if len(found) > end else {"items": items}

    async def describe_schema(self) -> dict[str, object]:
        hidden = await self._runner.find_hidden()
        page = await self._read_page(self._queries.definitions, [])
        tables = [table for table in page["items"] if not hidden.has(table["name"])]
        for table in tables:
            self._trim_definition(hidden, table)

        if "nextCursor" not in page:
            return {"tables": tables, "truncated": False}
        note = f"Cut for size. {self._name}_tables and {self._name}_describe have the rest."
        return {"tables": tables, "truncated": True, "note": note}

    async def describe(self, name: str, cursor: str | None) -> dict[str, object]:
        hidden = await self._runner.find_hidden()
        found = await self._read_page(self._queries.find_table, [name])
        table = next((each for each in found["items"] if not hidden.has(each["name"])), None)
        if not table:
            raise Refusal(f'There is no table or view "{name}". See {self._name}_tables.')

        page = await self._read_page(self._queries.table_parts, [table["sql_name"]], cursor)
        description: dict[str, Any] = {
            **table,
            "columns": [],
            "primary_key": [],
            "foreign_keys": [],
            "indexes": [],
        }
        for part in page["items"]:
            kind, value = part["kind"], part["value"]
            if kind in ("comment", "definition"):
                description[kind] = value
            elif not self._gives_away(hidden, table["name"], kind, value):
                description.setdefault(kind, []).append(value)
        self._trim_definition(hidden, description)

        has_hidden_columns = table["name"].lower() in hidden.columns
        columns = [quote_name(column["name"]) for column in description["columns"]]
        await self._add_sample(description, ", ".join(columns) if has_hidden_columns else "*")
        if "nextCursor" in page:
            description["nextCursor"] = page["nextCursor"]
        return description

    async def _read_all(self, sql: str | None) -> list[Any]:
        if not sql:
            return []
        result = await self._runner.read(Statement(sql, show_secrets=True), WHOLE_SCHEMA_SIZE)
        if result["truncated"]:
            raise Refusal("The schema is too large to search. List the tables without a query.")
        return [json.loads(str(text)) for (text,) in result["rows"]]

    async def _read_page(self, sql: str, params: list[str], cursor: str | None = None) -> Page[Any]:
        offset = _offset_of(cursor)
        sql = f"{sql} LIMIT {STRUCTURE_SIZE.rows + 1} OFFSET {offset}"
        result = await self._runner.read(Statement(sql, params, show_secrets=True), STRUCTURE_SIZE)
        # A value too large for a page of its own arrives cut, and not as a string.
        items = [json.loads(text) for (text,) in result["rows"] if isinstance(text, str)]
        if result["truncated"]:
            return {"items": items, "nextCursor": str(offset + len(result["rows"]))}
        return {"items": items}

    def _trim_definition(self, hidden: Hidden, table: dict[str, Any]) -> None:
        if (hidden.tables or hidden.columns) and (definition := table.get("definition")):
            tokens = self._tokens_of(definition)
            table["definition"] = hidden.visible_definition(table["name"], definition, tokens)

    def _gives_away(self, hidden: Hidden, table: str, kind: str, value: Any) -> bool:
        if kind == "columns":
            return hidden.has(table, value["name"])
        if kind == "primary_key":
            return hidden.has(table, value)
        if any(hidden.has(table, column) for column in value.get("columns", ())):
            return True
        if kind == "foreign_keys":
            return any(hidden.has(value["table"], column) for column in value["references"])
        return hidden.is_given_away(table, self._tokens_of(value["definition"] or ""))

    async def _add_sample(self, table: dict[str, Any], columns: str) -> None:
        if not columns:
            return
        sql = f"SELECT {columns} FROM {table['sql_name']} LIMIT {SAMPLE_SIZE.rows}"
        try:
            table["sample"] = await self._runner.read(Statement(sql, author="client"), SAMPLE_SIZE)
        except Refusal as refusal:
            # A table whose rows cannot be read is still worth describing.
            table["note"] = f"No sample rows. {refusal}"
