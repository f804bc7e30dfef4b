"""The ways to say how strong the groups are. Each model names those that it takes."""

from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple


class Axis(NamedTuple):
    help: str
    # From k and the axis's value. In decimals, so that k_ab = 4.9 and delta = 0.2 name one point.
    delta: Callable[[Decimal, Decimal], Decimal]


AXES = {
    "delta": Axis(
        "The strength of the groups. For two, 0 is none and 2k leaves no edge between them.",
        lambda k, delta: delta,
    ),
    "k_ab": Axis("In place of --delta: k - delta/2.", lambda k, k_ab: 2 * (k - k_ab)),
    "c_in": Axis(
        "In place of --delta: a node's edges in its group.", lambda k, c_in: 4 * c_in - 2 * k
    ),
    "c_out": Axis(
        "In place of --delta: a node's edges that lead out.",
        lambda k, c_out: 2 * k - 4 * c_out,
    ),
}
