from typing import Annotated

from ..database import describe_table
from ..mcp import READ_ONLY, tool

OUTPUT = {
    "type": "object",
    "properties": {
        "name": {"type": "string"},
        "type": {"type": "string"},
        "sql_name": {"type": "string", "description": "How to write the name in SQL"},
        "columns": {"type": "array", "items": {"type": "object"}},
        "primary_key": {"type": "array", "items": {"type": "string"}},
        "foreign_keys": {"type": "array", "items": {"type": "object"}},
        "indexes": {"type": "array", "items": {"type": "object"}},
        "sample": {"type": "object"},
        "note": {"type": "string"},
        "nextCursor": {"type": "string"},
    },
    "required": ["name", "type", "sql_name", "columns", "primary_key", "foreign_keys", "indexes"],
}


@tool(title="Describe a table", annotations=READ_ONLY, output_schema=OUTPUT)
async def database_describe(
    table: Annotated[str, "A name from database_tables", {"minLength": 0, "maxLength": 1000}],
    cursor: Annotated[str | None, "The nextCursor of the page before", {"maxLength": 20}] = None,
) -> dict[str, object]:
    """Show the columns, keys and indexes of a table or view, with a few sample rows. Use it before
    writing SQL.
    """
    return await describe_table(table, cursor)
