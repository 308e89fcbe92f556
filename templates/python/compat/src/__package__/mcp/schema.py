"""Kept for your files that import it. New code imports from `mcp`, where it is `object_schema`."""

from typing import Any

from .definitions import Schema
from .definitions import object_schema as object_of
from .json_values import MAX_SAFE_INTEGER, SPACES, as_number, is_text, to_json
from .schemas.arguments import tidy
from .schemas.validation import find_problems

__all__ = [
    "MAX_SAFE_INTEGER",
    "SPACES",
    "Schema",
    "as_number",
    "check",
    "is_text",
    "object_of",
    "to_json",
]


def check(schema: Schema, value: Any, problems: list[str], path: str = "") -> Any:
    """Returns the value with defaults applied and absent fields dropped, and adds to `problems`."""
    tidied = tidy(schema, value, path, problems)
    problems.extend(find_problems(schema, tidied, path))
    return tidied
