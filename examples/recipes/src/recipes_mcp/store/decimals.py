"""Exact amounts. One is stored as a whole number of its smallest unit: 12.50 as 1250."""

import re
from decimal import Decimal

MAX_DIGITS = 15
"""So that a server in JavaScript holds the same whole numbers exactly."""

_DECIMAL = re.compile(r"(-?[0-9]+)(?:\.([0-9]+))?")


def parse_decimal(value: object, scale: int) -> int | None:
    """Gives None unless the text or number fits exactly. A float counts as what it prints as."""
    text = f"{Decimal(str(value)):f}" if isinstance(value, float | Decimal) else str(value)
    match = _DECIMAL.fullmatch(text)
    if not match:
        return None

    whole, fraction = match[1], (match[2] or "").rstrip("0")
    units = int(whole + fraction.ljust(scale, "0"))
    return units if len(fraction) <= scale and abs(units) < 10**MAX_DIGITS else None


def format_decimal(units: int | str, scale: int) -> str:
    return format(Decimal(f"{units}e-{scale}"), "f")
