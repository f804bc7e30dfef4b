"""Which arithmetic and which rule in y a point gets, and the bias that each may leave.

The bounds are checked by `benchmarks/bias.py`. They are stored with every row, and the views count
them in the error bars.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from compute.controls.rules import AnyRule, Rule, SemicircleRule
from compute.solvers.solution import ENERGY_BIAS
from ingest.models.base import Model, Planted
from ingest.models.blocks import BlockModel

STANDARD_RULE = Rule(order=8, scale=1.4, tail=0.8)
FINE_RULE = Rule(order=32, scale=2.0, tail=1.0)
SHORT_RULES = SemicircleRule(4, 1.25), SemicircleRule(5, 2.5), SemicircleRule(6, 2)
RULES = {str(rule.order): rule for rule in (*SHORT_RULES, STANDARD_RULE, FINE_RULE)}

SHORT_SLOPE_BIAS = 3e-5, 5e-5, 5e-5  # for two groups
STANDARD_SLOPE_BIAS = 5e-5
FINE_SLOPE_BIAS = 2e-6
PEAKED_SLOPE_BIAS = 5e-4  # of the fine rule up to n = 1000, where the integrand peaks at y = 0

MARGIN = 3  # a rule's bias should stay under a third of the standard error
# float64 takes twice as long, so float32 pays until two levels' bounds make half the variance.
ROUNDING_MARGIN = 2


@dataclass(frozen=True)
class Accuracy:
    precision: str
    rule: AnyRule
    slope_bias: float

    @cached_property
    def in_float64(self) -> Accuracy:
        return replace(self, precision="float64")


EXACT = Accuracy("float64", FINE_RULE, FINE_SLOPE_BIAS)


def choose_accuracy(point: Model, sought_error: float) -> Accuracy:
    """The cheapest arithmetic and rule whose bias is small beside the error sought on ΔE."""
    if not isinstance(point, Planted):  # nothing is known of its spectrum
        return EXACT
    n, k, shares = point.n, point.k, point.group_sizes / point.n
    theta, affinity = None, np.full((2, 2), k)
    if isinstance(point, BlockModel):
        theta, affinity = point.theta, k + point.delta * point.direction
    degrees, inside = affinity @ shares, affinity.diagonal() * shares

    # Below k = 5 many eigenvalues are zero, and their rounding errors all add to the energy.
    # Below n = 64 float32 saves no time. Hubs scale the rounding of every eigenvalue. Where most
    # pairs of a block are joined, the rounding errors share a sign.
    rounding = ENERGY_BIAS["float32"] * n * math.sqrt(k)
    hubs = point.mean_strength > k or theta is not None
    dense = max(affinity.max(), k + abs(point.delta) / 2) > n / 2
    single = degrees.min() > 4.999 and not hubs and not dense and n >= 64
    precision = "float32" if single and ROUNDING_MARGIN * rounding <= sought_error else "float64"

    # In a nearly bipartite or nearly split graph, the integrand peaks at y = 0.
    if (inside < 0.2 * shares * degrees).any() or (inside > 0.99 * degrees).any():
        return Accuracy("float64", FINE_RULE, PEAKED_SLOPE_BIAS * max(n / 1000, 1) ** 1.5)

    # A dense graph or a far outlier spreads the spectrum over more scales than 8 nodes resolve.
    # λ1 counts only where the degrees are unequal, since only then does it move with delta.
    *_, second, first = np.sort(abs(np.linalg.eigvals(affinity * shares)))
    even = theta is None and np.ptp(degrees) < 1e-3 * k
    outlier = second if even else 1.25 * first * (1 if theta is None else np.mean(theta**2))
    ordinary = n >= 64 and degrees.max() <= n / 4 and outlier <= 7.5 * math.sqrt(k)
    ordinary &= not (2 < k < 4 and (inside > 0.9 * degrees).any())  # its peak at 0 starts sooner
    rule, bias = _short_rule(point) or (STANDARD_RULE, STANDARD_SLOPE_BIAS)
    integrated_to_threshold = bias * 2 * math.sqrt(k)
    if ordinary and MARGIN * integrated_to_threshold <= sought_error:
        return Accuracy(precision, rule, bias)
    return Accuracy(precision, FINE_RULE, FINE_SLOPE_BIAS)


def _short_rule(point: Planted) -> tuple[AnyRule, float] | None:
    """And its bias. There is none unless the bulk is near a semicircle."""
    n, k, q = point.n, point.k, len(point.group_sizes)
    alike = isinstance(point, BlockModel) and point.theta is None and point.inside_share
    if not alike or np.ptp(point.group_sizes) > 1 or k < 5:
        return None
    at = 2 if k > n / 10 else 0 if k >= 10 and point.delta / q >= -0.4 * k / (q - 1) else 1
    return SHORT_RULES[at], SHORT_SLOPE_BIAS[at] * 2 * (q - 1) / q
