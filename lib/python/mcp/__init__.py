"""All that a tool, resource or prompt needs from the runtime."""

from .context import Caller, Context, Refusal, check_may_write, current_context
from .decorators import prompt, resource, tool
from .definitions import Body, Content, Page, Reply, Schema, Stop, object_schema, text_block
from .details import ask_first, with_details
from .hints import ADDITIVE, DESTRUCTIVE, DESTRUCTIVE_IDEMPOTENT, READ_ONLY, open_world
from .json_values import to_json
from .schemas.arguments import check_arguments

__all__ = [
    "ADDITIVE",
    "DESTRUCTIVE",
    "DESTRUCTIVE_IDEMPOTENT",
    "READ_ONLY",
    "Body",
    "Caller",
    "Content",
    "Context",
    "Page",
    "Refusal",
    "Reply",
    "Schema",
    "Stop",
    "ask_first",
    "check_arguments",
    "check_may_write",
    "current_context",
    "object_schema",
    "open_world",
    "prompt",
    "resource",
    "text_block",
    "to_json",
    "tool",
    "with_details",
]
