"""Read a parameter's values: `5`, a list `1,2,5`, or a range `start:stop:step` with both ends.

Values are decimals, so that 0.1 + 0.2 and 0.3 name the same point.
"""

from collections.abc import Iterable
from decimal import Decimal, InvalidOperation

from store.errors import InputError

MAX_POINTS = 10_000
_LARGEST, _SMALLEST = Decimal("1e19"), Decimal("1e-19")


def number(name: str, value: object) -> Decimal:
    try:
        parsed = Decimal(str(value))
    except InvalidOperation:
        raise InputError(
            f"{name} = {value!r} is not a number. "
            "Write a number (5), a list (1,2,5) or a range (start:stop:step)."
        ) from None
    if not parsed.is_finite() or (parsed and not _SMALLEST <= parsed.copy_abs() <= _LARGEST):
        raise InputError(
            f"{name} = {value} is not usable. Use 0, or a finite size from 1e-19 to 1e19."
        )
    return parsed


def whole(name: str, value: object, least: int, most: int = 2**63 - 1) -> int:
    parsed = number(name, value)
    if parsed != int(parsed) or not least <= parsed <= most:
        raise InputError(
            f"{name} = {value} is out of range. Use a whole number, {least} to {most}."
        )
    return int(parsed)


def numbers(name: str, given: object) -> list[Decimal]:
    """The distinct values in a text, a number, or a sequence of either."""
    items = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    values: dict[Decimal, None] = {}
    for item in items:
        for part in str(item).split(","):
            values |= dict.fromkeys(_span(name, part) if ":" in part else [number(name, part)])
    if not values:
        raise InputError(f"{name} is an empty list. Give it at least one value.")
    return list(values)


def require_few_points(count: int) -> None:
    if count > MAX_POINTS:
        raise InputError(
            f"The sweep has {count:,} points, and the limit is {MAX_POINTS:,}. Split it."
        )


def _span(name: str, text: str) -> list[Decimal]:
    if text.count(":") != 2:
        raise InputError(f"{name} = {text} is not a range. Write start:stop:step, such as 0:8:2.")
    start, stop, step = (number(name, part) for part in text.split(":"))
    if step == 0 or (stop - start) / step < 0:
        raise InputError(
            f"{name} = {text} is an empty range. Use a step that leads from start to stop, "
            "such as 0:8:2."
        )
    count = int((stop - start) / step) + 1
    if count > MAX_POINTS:
        raise InputError(
            f"{name} = {text} has {count:,} values, and the limit is {MAX_POINTS:,}. "
            "Use a larger step."
        )
    return [start + i * step for i in range(count)]
