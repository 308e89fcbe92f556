# An example to copy, and then to delete along with tests/test_greet.py.
from typing import Annotated, TypedDict

from ..mcp import READ_ONLY, tool


class Greeting(TypedDict):
    message: str


@tool(title="Greet", annotations=READ_ONLY)
def greet(name: Annotated[str, "Who to greet"]) -> Greeting:
    """Greet someone by name. Use it to check that the server answers."""
    return {"message": f"Hello, {name}!"}
