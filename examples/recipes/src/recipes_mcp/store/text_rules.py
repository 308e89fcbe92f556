"""Keeps text true to its field's pattern, and emails and URLs true to their format."""

from typing import Any

from ..mcp import Refusal
from ..mcp.schemas.validation import find_problems
from .database import quote, sql
from .entity import Entity, Fields
from .layout import Layout, broken_by_records, rules_of


def check_text_rules(entity: Entity[Any], values: Fields) -> None:
    for name in rules_of(entity):
        if problem := _problem_with(entity, name, values.get(name)):
            raise Refusal(f"{problem}.")


def check_new_text_rules(entity: Entity[Any], stored: Layout) -> None:
    """Refuses a new or changed rule that stored records break."""
    for name, rule in rules_of(entity).items():
        if rule == stored["rules"].get(name):
            continue
        rows = sql(f"SELECT id, {quote(name)} FROM {quote(entity.name)}")
        if ids := [id for id, value in rows if _problem_with(entity, name, value)]:
            raise broken_by_records(entity, name, "records break its new rule", ids)


def _problem_with(entity: Entity[Any], name: str, value: object) -> str | None:
    rule = {key: each for key, each in entity.fields[name].items() if key in ("pattern", "format")}
    return next(find_problems(rule, value, name), None)
