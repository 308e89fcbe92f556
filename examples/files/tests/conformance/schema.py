"""As much JSON Schema as it takes to judge a tool's result and to invent its arguments."""

import math
from collections.abc import Iterator
from typing import Any

from .connection import Json, show

LARGEST_PROBE = 100_000
"""A bound above this is not probed: the request itself might be too large."""

_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "null": (type(None),),
    "array": (list,),
    "object": (dict,),
}
_FORMAT_SAMPLES = {
    "date": "2030-01-02",
    "date-time": "2030-01-02T03:04:05Z",
    "email": "sample@example.invalid",
    "uri": "https://example.invalid/",
    "uuid": "00000000-0000-4000-8000-000000000000",
}


def same(left: object, right: object) -> bool:
    """Equality as JSON has it, where true is not 1."""
    return left == right and isinstance(left, bool) == isinstance(right, bool)


def has_type(value: object, name: str) -> bool:
    is_whole = isinstance(value, float) and value.is_integer()
    return type(value) in _TYPES.get(name, ()) or (name == "integer" and is_whole)


def _types_of(schema: Json) -> list[str]:
    types = schema.get("type", [])
    return [types] if isinstance(types, str) else types


def _alternatives(schema: Json) -> list[Json]:
    return list(schema.get("anyOf") or schema.get("oneOf") or [])


def violations(schema: Json, value: Any, at: str = "result") -> Iterator[str]:
    """The ways in which a value breaks a schema. Keywords not named here are let pass."""

    def wrong(wanted: str) -> str:
        return f"{at} is {show(value)}, but the schema wants {wanted}"

    def outside(size: float, least: str, most: str, unit: str = "") -> Iterator[str]:
        low, high = schema.get(least, 0 if unit else -math.inf), schema.get(most, math.inf)
        if not low <= size <= high:
            yield wrong(f"{low} to {high}{unit}")

    types, options = _types_of(schema), _alternatives(schema)
    allowed = [schema["const"]] if "const" in schema else schema.get("enum")
    if types and not any(has_type(value, name) for name in types):
        yield wrong(" or ".join(types))
    elif allowed is not None and not any(same(each, value) for each in allowed):
        yield wrong(show(allowed))
    elif options and all(any(violations(option, value)) for option in options):
        yield wrong("one of its alternatives")
    elif has_type(value, "number"):
        yield from outside(value, "minimum", "maximum")
    elif isinstance(value, str):
        yield from outside(len(value), "minLength", "maxLength", " characters")
    elif isinstance(value, list):
        yield from outside(len(value), "minItems", "maxItems", " items")
        leading = schema.get("prefixItems", [])
        for index, item in enumerate(value):
            inner = leading[index] if index < len(leading) else schema.get("items", {})
            yield from violations(inner, item, f"{at}[{index}]")
    elif isinstance(value, dict):
        yield from (
            f"{at}.{key} is missing" for key in schema.get("required", []) if key not in value
        )
        others = "patternProperties" in schema or schema.get("additionalProperties", True)
        for key, item in value.items():
            inner = schema.get("properties", {}).get(key, others)
            if inner is False:
                yield f"{at}.{key} is not in the schema"
            elif inner is not True:
                yield from violations(inner, item, f"{at}.{key}")


def sample(schema: Json) -> Any:
    """A value that fits. Give a field `examples` where a made-up value would be refused."""
    given = schema.get("examples") or (
        [schema["const"]] if "const" in schema else schema.get("enum")
    )
    if given:
        return given[0]
    if _alternatives(schema) and "type" not in schema:
        return sample(_alternatives(schema)[0])
    match _types_of(schema):
        case ["boolean", *_]:
            return True
        case ["integer" | "number", *_]:
            least = schema.get("minimum", schema.get("exclusiveMinimum", 0) + 1)
            most = schema.get("maximum", schema.get("exclusiveMaximum", math.inf) - 1)
            return min(max(1, least), most)
        case ["array", *_]:
            return [sample(schema.get("items", {}))] * min(
                schema.get("minItems") or 1, LARGEST_PROBE
            )
        case ["object", *_]:
            return required_arguments(schema)
    text = _FORMAT_SAMPLES.get(schema.get("format", ""), "sample")
    return text.ljust(min(schema.get("minLength", 0), LARGEST_PROBE), "x")[
        : schema.get("maxLength")
    ]


def required_arguments(schema: Json) -> Json:
    properties = schema.get("properties", {})
    return {name: sample(properties.get(name, {})) for name in schema.get("required", [])}


def invalid_values(schema: Json) -> Iterator[tuple[str, object]]:
    """Values that each break one rule. None is null or blank, which a server may take as absent."""
    kind, items = schema.get("type"), schema.get("items", {})
    if isinstance(kind, str):
        yield f"not of type {kind}", 7 if kind == "object" else {"wrong": 7}
    if kind == "integer":
        yield "a fraction", sample(schema) + 0.5
    if "enum" in schema:
        yield "outside its enum", "not-in-the-enum"
    for bound, side, step in ("minimum", "below", -1), ("maximum", "above", 1):
        if abs(schema.get(bound, math.inf)) < 2**52:
            yield f"{side} its {bound} of {schema[bound]}", schema[bound] + step
    for bound in "exclusiveMinimum", "exclusiveMaximum":
        if abs(schema.get(bound, math.inf)) < 2**52:
            yield f"at its {bound}", schema[bound]
    for least, most, unit in (
        ("minLength", "maxLength", "x"),
        ("minItems", "maxItems", [sample(items)]),
    ):
        if schema.get(least, 0) > 1:
            yield f"under its {least} of {schema[least]}", unit
        if schema.get(most, math.inf) <= LARGEST_PROBE:
            yield f"over its {most} of {schema[most]}", unit * (schema[most] + 1)
    if items and "prefixItems" not in schema:
        yield from ((f"holding an item {why}", [item]) for why, item in invalid_values(items))
