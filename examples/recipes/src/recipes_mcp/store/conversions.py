"""Turns the numbers in a column into decimals, or gives its decimals another scale."""

import re
from typing import Any

from .database import quote, sql
from .decimals import format_decimal, parse_decimal
from .entity import Entity
from .layout import broken_by_records


def decimal_conversion(entity: Entity[Any], name: str, old_type: str) -> str | None:
    """The SQL for the column's new values, or None if this is no change from numbers to decimals."""
    numeric = re.fullmatch(r"integer|number|decimal\(([0-9]+)\)", old_type)
    if name not in entity.decimals or not numeric:
        return None
    old_scale, scale = int(numeric[1] or 0), entity.decimals[name]

    column = quote(name)
    misfits = []
    for id, stored in sql(f"SELECT id, {column} FROM {quote(entity.name)} WHERE {column} NOTNULL"):
        value = format_decimal(stored, old_scale) if old_scale else stored
        if parse_decimal(value, scale) is None:
            misfits.append(id)
    if misfits:
        reason = f"records hold values that do not fit decimal({scale})"
        raise broken_by_records(entity, name, reason, misfits)

    # With at most 15 digits, a product of floats is off by less than half a unit.
    return f"CAST(round({column} * 1e{scale - old_scale}) AS bigint)"
