from typing import Annotated

from ..database import describe_schema
from ..mcp import Content, prompt, text_block, to_json


@prompt(title="Answer a question")
async def answer_question(question: Annotated[str, "What you want to know"]) -> list[Content]:
    """Answer a question from the data, showing the SQL"""
    task = f"Answer with database_query, and show the SQL that you ran: {question}"
    text = to_json(await describe_schema())
    resource = {"uri": "database://schema", "mimeType": "application/json", "text": text}
    return [text_block(task), {"type": "resource", "resource": resource}]
