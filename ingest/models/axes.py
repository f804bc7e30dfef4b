"""The ways to say how strong the groups are. Each model names those that it takes."""

from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple


class Axis(NamedTuple):
    help: str
    # From k and the axis's value. In decimals, so that k_ab = 4.9 and delta = 0.2 name one point.
    delta: Callable[[Decimal, Decimal], Decimal]


AXES = {
    "delta": Axis("The strength of the groups, k_aa - k_ab.", lambda k, delta: delta),
    "k_ab": Axis("In place of --delta: twice c_out, from 0 to 2k.", lambda k, k_ab: 2 * (k - k_ab)),
    "c_in": Axis(
        "In place of --delta: a node's edges in its group.", lambda k, c_in: 4 * c_in - 2 * k
    ),
    "c_out": Axis(
        "In place of --delta: its edges to the other group.", lambda k, c_out: 2 * k - 4 * c_out
    ),
}
