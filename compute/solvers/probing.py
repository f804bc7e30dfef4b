"""The energy of a large graph, as trace |A| by random probes, in O(edges) memory.

The interval covers two errors. Probe noise is cut by regressing on zᵀAz and zᵀA²z, whose means are
known. Quadrature bias is bracketed, and falls slowly where there are zero eigenvalues; but it is
nearly the same for every probe. So the first batch of probes goes deep and measures it, and the
rest stop early.

The estimator is Hutchinson's (1990), with the quadrature of Golub and Meurant, Matrices, Moments
and Quadrature with Applications (2010).
"""

import math

import numpy as np
import scipy
from scipy.sparse import csr_array

from compute.solvers.kernels import probes
from compute.solvers.kernels.lanes import WIDTH, aligned_zeros
from compute.solvers.kernels.product import lay_out
from compute.solvers.retry import first_sound
from compute.solvers.scaling import rescaled
from ingest.graph import Array

MAX_STEPS = 100_000
GROWTH = 1.2  # of the depth, between looks at the bracket
SHALLOW_SHARE = 0.2  # of the final noise, which that in the deep correction may reach
ROUNDING = {"float32": 2e-7, "float64": 1e-13}  # relative to the norm of A, for each eigenvalue
QUADRATURE = 2e-6  # relative to the energy: the error of the trapezoid rule in log y
FLOAT32_DEGREE = 2000  # a longer row's sum loses too many digits
SECONDS_AN_ENTRY = {"float32": 1.2e-9, "float64": 2.4e-9}  # in a step of a batch
COCHRAN = 25  # Student's interval needs this many probes for each unit of their squared skewness


def probe(matrix: csr_array, rng: np.random.Generator, rtol: float, slack: float) -> Probing:
    """Start an estimate, in float32 unless hubs make its rounding matter."""
    quick = "float32" if np.diff(matrix.indptr).max() <= FLOAT32_DEGREE else "float64"
    return first_sound(
        (quick, "float64"),
        lambda precision: Probing(matrix, rng, rtol, slack, precision),
        lambda probing: probing.seconds_left < math.inf,
    )


class Probing:
    """One estimate in the making. `slack` is the part of the energy that is known exactly."""

    def __init__(
        self, matrix: csr_array, rng: np.random.Generator, rtol: float, slack: float, precision: str
    ) -> None:
        n, self._rng, self._rtol, self._precision = matrix.shape[0], rng, rtol, precision
        # Everything is for one node, and in units that put the largest weight near 1.
        matrix, unit = rescaled(matrix)
        self._scale, self._slack = n * unit, slack / (n * unit)
        self._pattern = lay_out(matrix, precision)[1]
        self._means = np.array([matrix.trace(), np.sum(matrix.data**2)]) / n
        entries = (matrix.nnz + 3 * n) * max(n / 1e5, 1) ** 0.5
        self._step_seconds = SECONDS_AN_ENTRY[precision] * entries

        size = math.sqrt(self._means[1])
        top = size * math.sqrt(n)  # no eigenvalue is larger
        self._ys = np.exp(np.arange(math.log(1e-9 * size), math.log(100 * top), 0.7))
        self._state = np.empty((2, WIDTH, len(self._ys)))
        self._vectors = aligned_zeros((2, n, WIDTH), precision)
        self._b, self._w = np.empty((2, MAX_STEPS + 1, WIDTH))
        self._depth = 0
        self._controls = [self._start_batch()]
        self._survey()

    def _start_batch(self) -> Array:
        """Draw new probes, take their first step, and give their controls."""
        bits = self._rng.integers(2**WIDTH, size=self._vectors.shape[1], dtype=np.uint16)
        probes.load_signs(bits, self._vectors)
        self._b[0], self._depth = 1, 0
        return np.column_stack([self._deepen(1), self._b[1] ** 2]) - self._means

    def _deepen(self, depth: int) -> Array:
        if depth > MAX_STEPS:
            raise np.linalg.LinAlgError(f"the energy did not converge in {MAX_STEPS} steps")
        mean = probes.advance(*self._pattern, self._vectors, self._b, self._depth, depth)
        probes.series(self._b, self._ys, self._state, self._w, self._depth, depth)
        self._depth = depth
        return mean

    def _midpoints(self) -> Array:
        """Of each probe's bracket, with a row for each depth."""
        terms = self._w[1 : self._depth + 1].copy()
        terms[1::2] *= -1
        return terms.cumsum(axis=0) - terms / 2

    def _survey(self) -> None:
        """Look at the first batch, one stage deeper."""
        self._deepen(max(math.ceil(GROWTH * self._depth), self._depth + 4, 12))
        midpoints, w = self._midpoints(), self._w[self._depth]
        self._deep, norm = midpoints[-1], self._b[1 : self._depth + 1].max()
        self._width = w.mean() / 2
        self._rounding = ROUNDING[self._precision] * norm + QUADRATURE * self._deep.mean()
        self._allowed = self._rtol * (self._deep.mean() + self._slack)
        self._noise = _intercept(self._controls[0], self._deep)[1]
        self._fewest = self._fewest_batches(norm)
        # What stopping at each depth leaves to be corrected, and the error of that correction.
        rest = self._deep - midpoints
        errors = _t95(WIDTH - 1) * (rest.std(axis=1, ddof=1) + w.std(ddof=1) / 2) / math.sqrt(WIDTH)
        final = min(self._allowed, self._noise / math.sqrt(self._fewest))
        self._shallow = int(np.argmax([*(errors[:-1] <= SHALLOW_SHARE * final), True]))
        self._correction, self._correction_error = rest[self._shallow].mean(), errors[self._shallow]
        self._values = [midpoints[self._shallow]]

    def _fewest_batches(self, norm: float) -> int:
        """Where a few eigenvalues make most of the noise, it is skewed as a χ² is.

        A probe's residual is a quadratic form zᵀBz, whose squared skewness is at most
        8 min(1, 2‖B‖²/variance). A's norm stands for B's.
        """
        deviation = self._vectors.shape[1] * self._noise * math.sqrt(WIDTH) / _t95(WIDTH - 1)
        return math.ceil(COCHRAN * 8 * 2 * norm**2 / max(deviation**2, 2 * norm**2) / WIDTH)

    def _steps_to_finish(self, width: float) -> float:
        """In shallow batches, if the bracket stayed this wide."""
        room = self._allowed - width - self._rounding
        if room >= self._noise:
            return 0
        if room <= self._correction_error:
            return math.inf
        return (self._shallow + 3) * self._noise**2 / (room**2 - self._correction_error**2)

    @property
    def seconds_left(self) -> float:
        """A rough forecast. The bracket narrows at least as 1/depth."""
        if self._rounding > self._allowed / 4:
            return math.inf
        depth = self._depth * max(2 * self._width / self._allowed, 1)
        batches = max((2 * self._noise / self._allowed) ** 2, self._fewest - 1)
        return self._step_seconds * (depth + batches * min(depth, 30))

    def finish(self) -> tuple[float, float, float]:
        """The energy, half its 95% interval, and the part of that which bounds its bias."""
        while (now := self._steps_to_finish(self._width)) == math.inf or (
            now - self._steps_to_finish(self._width / GROWTH) > (GROWTH - 1) * self._depth
        ):
            self._survey()
        bias = self._width + self._rounding
        value, noise = _intercept(self._controls[0], self._deep)
        while (
            noise + bias > (allowed := self._rtol * (value + self._slack))
            or len(self._values) < self._fewest
        ):
            batches, excess = len(self._values), noise / max(allowed - bias, noise / 2)
            for _ in range(max(math.ceil(batches * (excess**2 - 1) / 2), self._fewest - batches)):
                self._controls.append(self._start_batch())
                self._deepen(self._shallow + 1)
                self._values.append(self._midpoints()[-1])
            value, noise = _intercept(np.concatenate(self._controls), np.concatenate(self._values))
            # The first batch is in both terms, so their errors may be as one that far.
            shared = 2 * noise * self._correction_error / math.sqrt(len(self._values))
            value, noise = (
                value + self._correction,
                math.sqrt(noise**2 + self._correction_error**2 + shared),
            )
            if bias + self._correction_error >= allowed:  # the first batch overrated the energy
                self._controls = [self._start_batch()]
                self._rtol *= 0.8
                self._survey()
                return self.finish()
        return (
            float(self._scale * value),
            float(self._scale * (noise + bias)),
            float(self._scale * bias),
        )


def _t95(dof: int) -> float:
    return float(scipy.special.stdtrit(dof, 0.975))


def _intercept(controls: Array, values: Array) -> tuple[float, float]:
    """The values' mean where the controls are zero, and half its 95% interval."""
    spread = controls.std(axis=0)
    live = spread > 1e-6 * (1 + abs(controls).max())
    design = np.column_stack([np.ones(len(values)), controls[:, live] / spread[live]])
    inverse = np.linalg.pinv(design.T @ design, 1e-10, hermitian=True)
    fit, dof = inverse @ (design.T @ values), len(values) - design.shape[1]
    variance = np.sum((values - design @ fit) ** 2) / dof * inverse[0, 0]
    return float(fit[0]), _t95(dof) * math.sqrt(variance)
