"""Read a parameter's values: `5`, a list `1,2,5`, or a range `start:stop:step` with both ends.

Values are decimals, so that 0.1 + 0.2 and 0.3 name the same point.
"""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

import numpy as np

from ingest.models.parameters import Kind
from ingest.spelling import Numbers
from store.errors import InputError
lazy from ingest.readers.tables.files import read_numbers

MAX_POINTS = 10_000
_SWITCHES = {"true": True, "false": False}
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


def switch(name: str, value: object) -> bool:
    value = _SWITCHES.get(value.lower(), value) if isinstance(value, str) else value
    if not isinstance(value, bool):
        raise InputError(f"{name} = {value!r} is not a switch. Use true or false.")
    return value


def array(name: str, given: Any, folder: Path) -> Numbers:
    """One value that is a list or a matrix: itself, `1,2;3,4`, or the name of its file."""
    if isinstance(given, str | Path) and not re.fullmatch(r"[-+.,;e\d\s]+", str(given)):
        # It loads polars, which a worker must not.

        given = read_numbers(folder / given)
    try:
        found = Numbers.read(given) if isinstance(given, str) else Numbers(given)
    except TypeError, ValueError:
        found = Numbers([])
    if found.array.size < 2 or found.array.ndim > 2 or not np.isfinite(found.array).all():
        raise InputError(
            f'{name} is not a list or a matrix of finite numbers. Write 100,300 or "8,2;2,6".'
        )
    return found


def of_kind(kind: Kind, name: str, given: Any, folder: Path) -> list[Any]:
    """The values of a built-in model's parameter."""
    if kind == "switch":
        return [switch(name, given)]
    if kind == "list":
        return [array(name, given, folder)]
    return [whole(name, x, 0) if kind == "whole" else float(x) for x in numbers(name, given)]


def is_plain(value: object) -> bool:
    return isinstance(value, bool | int | float | str)


def plain(name: str, given: Any) -> list[Any]:
    """The values of a user's parameter: numbers as ever, and also switches and words.

    Commas part the values in a text. A word in a list is taken as it is.
    """
    if isinstance(given, str):
        given = [_SWITCHES.get(part.strip().lower(), part.strip()) for part in given.split(",")]
    found: list[Any] = []
    for item in given if isinstance(given, Iterable) else [given]:
        if isinstance(item, bool | np.bool_):
            found.append(bool(item))
        elif isinstance(item, str) and re.search(r"[^-+.,:eE\d\s]|^\D*$|^0\d", item):
            found.append(item)
        else:
            found += [int(x) if x == int(x) else float(x) for x in numbers(name, [item])]
    if any(isinstance(each, int) and abs(each) > 2**53 for each in found) or not found:
        raise InputError(f"{name} needs one or more values: words, switches or numbers to 2^53.")
    return [*dict.fromkeys(found)]


def require_one_of(rivals: Iterable[str], settings: Mapping[str, Any]) -> None:
    if len(given := [key for key in rivals if key in settings]) > 1:
        raise InputError(f"{' and '.join(given)} cannot be combined. Give one of them.")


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
