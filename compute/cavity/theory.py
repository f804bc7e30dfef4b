"""All that the theory says of a curve, each value with its numerical error."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from compute.cavity import dense, outlier, regular, spectrum
from compute.cavity.base import COARSE, FINE, Degrees, Resolution
from compute.cavity.loops import expansion
from compute.cavity.overlap import best_overlap
from ingest.graph import Array
from ingest.models.limits import LocalLimit, NoTheoryError

LEAST_NODES = 50
LEAST_DEGREE, MOST_DEGREE = 0.001, 20_000
FEWEST_HUBS, HUB_PROBABILITY = 10, 0.1
Values = dict[str, Array]  # NaN where there is none


class _Energies(NamedTuple):
    delta_energy: Array
    slope: Array
    energy_per_node: Array
    delta_energy_limit: Array


@dataclass(frozen=True)
class Theory:
    """Of a model at n nodes, which may be infinite."""

    limit: LocalLimit
    n: float
    degrees: Degrees

    @classmethod
    def of(cls, limit: LocalLimit, n: float) -> Theory:
        degrees = Degrees.of(limit.k, limit.theta)
        if n < max(LEAST_NODES, 4 * limit.k):
            raise NoTheoryError(f"it needs n of at least {LEAST_NODES}, and at least 4k")
        if limit.k < LEAST_DEGREE or degrees.means.max() > MOST_DEGREE:
            raise NoTheoryError(f"it is solved for degrees from {LEAST_DEGREE} to {MOST_DEGREE:,}")
        return cls(limit, n, degrees)

    def energies(self, delta: Array) -> Values:
        """ΔE, its slope in delta, the mean energy of a node, and ΔE at n = ∞."""
        of = self._regular_energies if self.limit.is_regular else self._energies
        return _with_errors(*(of(delta / self.limit.groups, each) for each in (FINE, COARSE)))

    def eigenvalues(self, delta: Array) -> Values:
        """The outlier, the bulk's edge, |λ2|, and two effective thresholds."""
        of = self._regular_eigenvalues if self.limit.is_regular else self._eigenvalues
        return _with_errors(*(of(delta / self.limit.groups, each) for each in (FINE, COARSE)))

    def overlaps(self, delta: Array) -> Values:
        """The best that can be, at n = ∞. It is known for two groups of Poissonian degrees."""
        limit = self.limit
        if limit.groups > 2 or limit.is_regular or len(self.degrees.theta) > 1:
            return {}
        found = (best_overlap(limit.k, delta / 2, each) for each in (FINE, COARSE))
        return _with_errors(*({"overlap": each} for each in found))

    def bin_masses(self, edges: Array) -> Values:
        """The share of the eigenvalues in each of an odd number of equal bins around 0."""
        k, upper = self.limit.k, edges[edges > 0] / self._narrowing(np.zeros(1))

        def shares(resolution: Resolution) -> Values:
            if self.limit.is_regular:
                above = regular.share_above(k, upper)
            else:
                above = spectrum.share_above(self._few_degrees, upper, resolution)
            above = np.minimum.accumulate(np.maximum(above, 0))
            return {"mass": -np.diff([*1 - above[::-1], *above])}

        return _with_errors(shares(FINE), shares(COARSE))

    def why_missing(self, values: dict[str, float]) -> str | None:
        """Of one point's values."""
        missing, said = {name for name, value in values.items() if np.isnan(value)}, []
        if {"delta_energy", "lambda_2"} <= missing and np.isfinite(self.n):
            return "There is no theory where the groups are nearly cliques."
        if "delta_energy" in missing:
            said.append("ΔE has no limit for a bipartite graph: it diverges as log n.")
        elif "slope" in missing:
            said.append("There is no slope, since delta moves in steps.")
        if "lambda_2" in missing and self.n > outlier.MOST_NODES:
            said.append("Where the second eigenvalue is blank, it grows with n. Give n to fill it.")
        elif "lambda_2" in missing:
            said.append("There is no theory of λ2, since the largest hubs are few or often joined.")
        return " ".join(said) or None

    def _energies(self, x: Array, resolution: Resolution) -> Values:
        k, q, n, scale = self.limit.k, self.limit.groups, self.n, self.degrees.mean_square
        series = expansion(self.degrees, resolution)
        # A bipartite graph's zero modes make ΔE diverge as log n, unless it is very sparse.
        diverges = (x <= -k * (1 - 1e-9)) & (k >= np.e or scale > 1)
        x = np.where(diverges | np.isnan(self._narrowing(x)), np.nan, x)
        with np.errstate(invalid="ignore"):
            limit = (q - 1) * np.array([series.delta_energy(scale * each) for each in x])
            slope = (q - 1) / q * scale * np.array([series.slope(scale * each) for each in x])
            change, per_node = limit, np.full(len(x), series.energy_per_node)
            if np.isfinite(n):
                step = np.where(x < 0, 1e-3, -1e-3) * k  # toward 0, where x is surely in range
                change = limit + (shift := dense.shift(n, k, x, q))
                slope = slope + (dense.shift(n, k, x + step, q) - shift) / (q * step)
                per_node = per_node + (dense.excess(n, k, q) + change) / n
        return _Energies(change, slope, per_node, limit)._asdict()

    def _regular_energies(self, x: Array, resolution: Resolution) -> Values:
        k, n, narrowing = self.limit.k, self.n, self._narrowing
        change = limit = regular.delta_energy(k, x, resolution)
        per_node = np.full(len(x), regular.energy_per_node(k, resolution))
        if np.isfinite(n):
            # Only the bulk's width changes, as the outlier is exactly x. It takes the place of one
            # eigenvalue of the bulk, and so does λ1.
            bulk, at_zero = 8 * np.sqrt(k) / (3 * np.pi), narrowing(np.zeros(1))
            loss = -x * x / k / (narrowing(x) + at_zero)
            change = limit + bulk * (loss + x * x / (2 * k))
            per_node = per_node * at_zero + (k - bulk + change) / n
        slope = np.full(len(x), np.nan)  # delta moves in steps
        return _Energies(change, slope, per_node, limit)._asdict()

    def _eigenvalues(self, x: Array, resolution: Resolution) -> Values:
        n, scale, narrowing = self.n, self.degrees.mean_square, self._narrowing(x)
        is_finite = n <= outlier.MOST_NODES
        if scale > 1 and not self._has_plain_hubs:
            none = np.full(len(x), np.nan)
            return {"outlier": none, "lambda_2": none} | self._edges(none, np.nan, np.nan)
        tail = outlier.tail(self._few_degrees, n if is_finite else 1e5, resolution)
        reduced = scale * x / narrowing
        clear = narrowing * tail.clear_outlier(reduced)
        found = {"outlier": np.sign(x) * clear, "lambda_2": clear}
        edge = crossing = threshold = np.nan
        if is_finite:
            found["lambda_2"] = narrowing * tail.largest(n, tail.outlier(reduced))[0]
            (edge,), (spread,) = tail.largest(n, np.zeros(1))
            to_delta = self.limit.groups * self._narrowing(np.zeros(1))[0] / scale
            crossing = to_delta * float(np.interp(edge, tail.lambdas, tail.x))
            threshold = to_delta * tail.x_for(n, edge + 2 * spread)
        return found | self._edges(narrowing * edge, crossing, threshold)

    def _regular_eigenvalues(self, x: Array, resolution: Resolution) -> Values:
        edge = 2 * np.sqrt(self.limit.k - 1) * self._narrowing(x)
        crossing = 4 * np.sqrt(self.limit.k - 1) * self._narrowing(np.zeros(1))[0]
        found = {
            "outlier": np.where(abs(x) > edge, x, np.nan),
            "lambda_2": np.maximum(abs(x), edge),
        }
        return found | self._edges(edge, crossing, crossing)

    def _edges(self, edge: Array, crossing: float, threshold: float) -> Values:
        """A threshold beyond the largest delta is none."""
        most = self.limit.groups * self.limit.k
        crossings, thresholds = (
            np.full(len(edge), x if x <= most else np.nan) for x in (crossing, threshold)
        )
        return {"bulk_edge": edge, "effective_threshold": crossings, "signal_threshold": thresholds}

    def _narrowing(self, x: Array) -> Array:
        """The bulk's width over that at n = ∞. NaN where the groups are nearly cliques."""
        share = dense.variance(self.n, self.limit.k, x, self.limit.groups) / self.limit.k
        return np.sqrt(np.where(share >= 0.25, share, np.nan))

    @property
    def _has_plain_hubs(self) -> bool:
        """Whether the largest are many, and seldom joined, so that each is one more tree."""
        few = self._few_degrees
        probability = few.means[-1] ** 2 / (self.n * few.k)
        return bool(self.n * few.shares[-1] >= FEWEST_HUBS and probability <= HUB_PROBABILITY)

    @property
    def _few_degrees(self) -> Degrees:
        """The real spectrum costs a solution for each θ, and is less precise anyway."""
        degrees = self.degrees
        return degrees.with_theta(np.array(degrees.theta), np.array(degrees.shares), 0.2)


def _with_errors(fine: Values, coarse: Values) -> Values:
    errors = {f"{name}_error": abs(fine[name] - coarse[name]) for name in fine}
    return fine | errors
