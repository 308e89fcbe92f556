from typing import Annotated

from ..database import complete_table, describe_table, table_uri
from ..mcp import Content, prompt, text_block, to_json

TASK = (
    "Explore this table with database_query. Say what one row stands for, how many there are, "
    "how it joins to other tables, and which values look missing or wrong."
)


@prompt(title="Explore a table", complete={"table": complete_table})
async def explore_table(table: Annotated[str, "The name of a table or view"]) -> list[Content]:
    """Learn what a table holds and how it relates to others"""
    text = to_json(await describe_table(table))
    resource = {"uri": table_uri(table), "mimeType": "application/json", "text": text}
    return [text_block(TASK), {"type": "resource", "resource": resource}]
