"""The ways to say how strong the groups are."""

from collections.abc import Callable
from decimal import Decimal

from store.errors import InputError

# delta, from k and the value on each axis
AXES: dict[str, Callable[[Decimal, Decimal], Decimal]] = {
    "delta": lambda k, delta: delta,
    "k_ab": lambda k, k_ab: 2 * (k - k_ab),
    "c_in": lambda k, c_in: 4 * c_in - 2 * k,
    "c_out": lambda k, c_out: 2 * k - 4 * c_out,
}
TWO_EQUAL_GROUPS = ("ppm", "regular", "powerlaw")


def delta_from(model: str, axis: str, k: Decimal, value: Decimal) -> float:
    """In decimals, so that k_ab = 4.9 and delta = 0.2 name one point."""
    if axis != "delta" and model not in TWO_EQUAL_GROUPS:
        raise InputError(
            f"{axis} is for two equal groups, which {model} need not have. Give delta."
        )
    return float(AXES[axis](k, value))
