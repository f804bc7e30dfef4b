"""The ways to say how strong the groups are. Each model names those that it takes."""

from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple


class Axis(NamedTuple):
    help: str
    # From k and the axis's value. In decimals, so that k_ab = 4.9 and delta = 0.2 name one point.
    delta: Callable[[Decimal, Decimal], Decimal]


AXES = {
    "delta": Axis("k_aa - k_ab, the strength of the groups.", lambda k, delta: delta),
    "k_ab": Axis("In place of --delta: k_ab, from 0 to 2k.", lambda k, k_ab: 2 * (k - k_ab)),
    "c_in": Axis("In place of --delta: inside degree.", lambda k, c_in: 4 * c_in - 2 * k),
    "c_out": Axis("In place of --delta: outside degree.", lambda k, c_out: 2 * k - 4 * c_out),
}
