"""Turns an entity of the catalog into the schemas of its tools, so that a rule is written once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from .mcp.schema import MAX_SAFE_INTEGER, Schema, object_of

Properties = dict[str, Schema]

ID: Properties = {"id": {"type": "integer", "minimum": 1, "maximum": MAX_SAFE_INTEGER}}
QUERY: Properties = {
    "query": {
        "type": "string",
        "description": "Words that must all occur, in any case; part of a word is enough",
        "maxLength": 200,
    },
}
PAGING: Properties = {
    "limit": {
        "type": "integer",
        "description": "Page size",
        "minimum": 1,
        "maximum": 50,
        "default": 10,
    },
    "cursor": {
        "type": "string",
        "description": "The nextCursor of the previous page",
        "maxLength": 20,
    },
}
_STAMPS: Properties = {
    "id": {"type": "integer"},
    "created_at": {"type": "string"},
    "updated_at": {"type": "string"},
}


def _without_default(schema: Schema) -> Schema:
    bare = schema.copy()
    bare.pop("default", None)
    return bare


def _shape(schema: Schema) -> Schema:
    shape: Schema = {"type": schema["type"]}
    if "enum" in schema:
        shape["enum"] = schema["enum"]
    if "items" in schema:
        shape["items"] = _shape(schema["items"])
    return shape


@dataclass
class Entity:
    name: str
    """Names its table."""
    scheme: str
    """Its records are the resources `<scheme>://<id>`."""
    fields: Properties
    required: Sequence[str]
    search: Sequence[str]
    filters: Sequence[str]
    label: str | None = None
    """The field that names a record in a list of resources."""
    references: Mapping[str, str] = field(default_factory=dict)
    """For each field that holds an id, the name of the entity that it points to."""
    transitions: Mapping[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)
    """For a field that holds a state, the states that may follow each one."""

    def record_schema(self) -> Schema:
        """Bounds and `required` are left out: a record may be older than the rule."""
        shapes = {name: _shape(schema) for name, schema in self.fields.items()}
        return object_of(shapes | _STAMPS, list(_STAMPS))

    def page_schema(self) -> Schema:
        items: Schema = {"type": "array", "items": self.record_schema()}
        return object_of({"items": items, "nextCursor": {"type": "string"}}, ["items"])

    def filter_fields(self) -> Properties:
        """A list's filter takes one of its items."""
        return {
            name: _without_default(schema.get("items", schema))
            for name, schema in self.fields.items()
            if name in self.filters
        }

    def draft_fields(self) -> Properties:
        """Those of a new record. A state starts at its default and moves only by a transition."""
        return {name: each for name, each in self.fields.items() if name not in self.transitions}

    def state_fields(self) -> Properties:
        return {name: _without_default(self.fields[name]) for name in self.transitions}

    def change_fields(self) -> Properties:
        changes = {name: _without_default(each) for name, each in self.draft_fields().items()}
        if optional := [name for name in changes if name not in self.required]:
            changes["clear"] = {
                "type": "array",
                "description": "Fields to empty",
                "items": {"type": "string", "enum": optional},
                "maxItems": 100,
            }
        return changes
