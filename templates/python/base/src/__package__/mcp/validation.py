"""The part of JSON Schema that the catalog uses, and the check of arguments against it."""

import calendar
import copy
import math
import re
from collections.abc import Callable
from typing import Any

from .definitions import Schema
from .json_values import SPACES, as_number, is_text

# A bool is an int to isinstance, but not to JSON.
_TYPES: dict[str | None, Callable[[Any], bool]] = {
    None: lambda value: True,
    "string": lambda value: isinstance(value, str),
    "integer": lambda value: type(value) is int,
    "number": lambda value: type(value) in (int, float) and abs(value) < math.inf,
    "boolean": lambda value: isinstance(value, bool),
    "null": lambda value: value is None,
    "array": lambda value: isinstance(value, list),
    "object": lambda value: isinstance(value, dict),
}
_DATE = r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)"
_TIME = r"T([01]\d|2[0-3])(:[0-5]\d){2}(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)"


def _has_format(text: str, format: str) -> bool:
    match = re.fullmatch(_DATE if format == "date" else _DATE + _TIME, text, re.ASCII)
    if not match:
        return False
    year, month, day = map(int, match.groups()[:3])
    return 1 <= day <= calendar.monthrange(year, month)[1]


def _is_absent(schema: Schema, value: object) -> bool:
    is_blank = isinstance(value, str) and schema.get("minLength") != 0 and not value.strip(SPACES)
    return value is None or is_blank


def _broken_text_rule(schema: Schema, text: str) -> str | None:
    if _is_absent(schema, text):
        return "must not be blank"
    if "enum" in schema and text not in schema["enum"]:
        return f"must be one of: {', '.join(schema['enum'])}"
    if not is_text(text):
        return "must be text, with no NUL or lone surrogate"
    if len(text) < schema.get("minLength", 0):
        return f"must have at least {schema['minLength']} characters"
    if len(text) > schema.get("maxLength", math.inf):
        return f"must have at most {schema['maxLength']} characters"
    if "format" in schema and not _has_format(text, schema["format"]):
        time = "" if schema["format"] == "date" else "T09:30:00Z"
        return f"must be a {schema['format']} such as 2030-01-31{time}"
    return None


def _broken_rule(schema: Schema, value: Any) -> str | None:
    """The first rule that the value itself breaks, its items and properties aside."""
    if "anyOf" in schema:
        for option in schema["anyOf"]:
            if _TYPES[option.get("type")](value):
                return _broken_rule(option, value)
        return f"must be of type {' or '.join(option['type'] for option in schema['anyOf'])}"
    if not _TYPES[schema.get("type")](value):
        return f"must be of type {schema['type']}"
    if type(value) in (int, float) and value < schema.get("minimum", -math.inf):
        return f"must be at least {schema['minimum']}"
    if type(value) in (int, float) and value > schema.get("maximum", math.inf):
        return f"must be at most {schema['maximum']}"
    if isinstance(value, list) and len(value) > schema.get("maxItems", math.inf):
        return f"must have at most {schema['maxItems']} items"
    return _broken_text_rule(schema, value) if isinstance(value, str) else None


def check(schema: Schema, value: Any, problems: list[str], path: str = "") -> Any:
    """Returns the value with defaults applied and absent fields dropped, and adds to `problems`."""
    if type(value) in (int, float):
        value = as_number(value)
    if rule := _broken_rule(schema, value):
        problems.append(f"{path or 'arguments'} {rule}")
    elif "items" in schema and isinstance(value, list):
        items = schema["items"]
        return [check(items, item, problems, f"{path}[{i}]") for i, item in enumerate(value)]
    elif "properties" in schema and isinstance(value, dict):
        properties, prefix = schema["properties"], path and f"{path}."
        checked = {}
        for name, field in properties.items():
            if not _is_absent(field, value.get(name)):
                checked[name] = check(field, value[name], problems, prefix + name)
            elif "default" in field:
                checked[name] = copy.deepcopy(field["default"])
            elif name in schema.get("required", ()):
                problems.append(f"{prefix}{name} is required")
        for name in value:
            if name not in properties and schema.get("additionalProperties") is False:
                problems.append(f"{prefix}{name} is unknown (known: {', '.join(properties)})")
        return checked
    return value
