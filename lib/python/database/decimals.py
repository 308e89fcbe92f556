"""A decimal argument comes as a string or a number.

A schema can hold only the string to its places, and only the number to its bounds.
"""

from math import inf

from ..mcp import Refusal

# A float holds this many digits exactly.
MAX_DIGITS = 15


def decimal_param(
    name: str, value: str | float | None, scale: int, minimum: float = -inf, maximum: float = inf
) -> str | None:
    """The exact text to bind, with all of its places."""
    if value is None:
        return None

    amount = float(value) if isinstance(value, str) else value
    if abs(amount) >= 10 ** (MAX_DIGITS - scale) or round(amount, scale) != amount:
        digits = f"{MAX_DIGITS - scale} digits before the point and {scale} after it"
        raise Refusal(f"{name} must be a decimal with at most {digits}.")
    if amount < minimum:
        raise Refusal(f"{name} must be at least {minimum}.")
    if amount > maximum:
        raise Refusal(f"{name} must be at most {maximum}.")
    return f"{amount:z.{scale}f}"
