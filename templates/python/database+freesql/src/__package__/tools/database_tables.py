from ..database import list_tables, search_tables
from ..mcp import READ_ONLY, Page, tool

INPUT = {
    "type": "object",
    "properties": {
        "query": {
            "type": "string",
            "maxLength": 1000,
            "description": "Words to find in names, columns and comments",
        },
        "cursor": {
            "type": "string",
            "maxLength": 20,
            "description": "The nextCursor of the page before",
        },
    },
    "additionalProperties": False,
}

OUTPUT = {
    "type": "object",
    "properties": {
        "items": {
            "type": "array",
            "items": {
                "type": "object",
                "properties": {"name": {"type": "string"}, "type": {"type": "string"}},
                "required": ["name", "type"],
            },
        },
        "nextCursor": {"type": "string"},
    },
    "required": ["items"],
}


@tool(title="List tables", annotations=READ_ONLY, input_schema=INPUT, output_schema=OUTPUT)
async def database_tables(query: str = "", cursor: str | None = None) -> Page[dict[str, str]]:
    """List the tables and views, or find those that fit a query. Start here, since the other tools
    need their names.
    """
    return await (search_tables(query, cursor) if query else list_tables(cursor))
