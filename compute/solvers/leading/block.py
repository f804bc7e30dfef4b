"""Many eigenpairs at once, by subspace iteration with momentum.

x′ = M x - (c/2)² x₋ is Chebyshev's recurrence, which damps every eigenvalue within ±c. It sees
both ends of the spectrum, and repeated eigenvalues too. c follows the weakest vector in the block,
so no bound is needed beforehand.

    Rutishauser, Simultaneous iteration method for symmetric matrices, Numer. Math. 16 (1970).
    Xu, He, De Sa, Mitliagkas and Ré, Accelerated stochastic power iteration, AISTATS (2018).
"""

import math
from dataclasses import replace

import numpy as np

from compute.solvers.kernels.lanes import (
    QUAD,
    WIDTH,
    aligned_zeros,
    row_like,
    set_row_like,
    zero_lanes,
)
from compute.solvers.kernels.product import row_product
from compute.solvers.leading.operator import MOST_STEPS, Operator, Pairs
from ingest.graph import Array
from ingest.jit import jit

GROWTH = 1e5  # of the strongest vector over the weakest, between two orthogonalisations
LOST = 1e-12  # a direction with this share of the block's weight is rounding
ENTRIES = 2**14  # of the block, that are widened to float64 at a time
_ROWS = 256  # summed apart, so that float32 loses nothing over a long vector


def solve(
    operator: Operator,
    count: int,
    rng: np.random.Generator,
    start: Array | None,
    top: bool,
) -> Pairs:
    shift = -operator.floor / 2 if top else 0  # which leaves the top the larger end
    block = Block(replace(operator, diagonal=operator.diagonal + shift), count, rng, start)
    while True:
        basis, products = block.projected()
        values, turn = np.linalg.eigh(products[0, 1])
        order = np.argsort(-values if top else -abs(values))
        values, turn = values[order], turn[:, order]
        # The singular values of M x, which a mix of the spectrum's two ends does not lower.
        sizes = np.sqrt(abs(np.linalg.eigvalsh(products[1, 1])))[::-1]
        residuals = np.sqrt(abs(np.sum(turn * (products[1, 1] @ turn), axis=0) - values**2))
        gaps = abs(values[:count]) - sizes[count:].max(initial=0)
        allowed = operator.allowed_residual(values[:count], gaps) + 1e-6 * sizes[0]
        is_zero = sizes[0] < 1e-6 * abs(operator.floor)  # so that every vector serves
        if (residuals[:count] <= allowed).all() or is_zero or block.steps >= MOST_STEPS:
            lack = max(count - len(values), 0)  # a matrix of low rank has only zeros left
            vectors = block.vectors(np.pad(basis @ turn[:, :count], [(0, 0), (0, lack)]))
            return Pairs(np.pad(values[:count] - shift, (0, lack)), vectors)
        block.rotate(basis @ turn)
        cut = max(sizes[-1], 1e-3 * sizes[0])
        block.advance(1.0, cut / 2, (sizes[0] + math.sqrt(sizes[0] ** 2 - cut**2)) / cut)


class Block:
    """Some vectors x, of which `count` are sought, with their predecessors and their products.

    Eigenvalues are measured in `unit`, so that the weakest vectors keep their length.
    """

    def __init__(
        self, operator: Operator, count: int, rng: np.random.Generator, start: Array | None = None
    ) -> None:
        self._operator, self._rng = operator, rng
        spared = count + max(1, count // 8)
        self._lanes = QUAD if spared <= QUAD else WIDTH
        width = self._lanes * math.ceil(spared / self._lanes)
        self._state = aligned_zeros((3, operator.n, width), np.float32)
        self._before, self.now, self._product = self._state
        self.now[:] = operator.random(rng, width)
        if start is not None:
            self.now[:, : start.shape[1]] = start
        self._roots = np.sqrt(operator.metric)
        self.steps = 0
        self._take(0, 0.0, 1.0)

    def advance(self, momentum: Array | float, unit: float, growth: float) -> None:
        """One round of x′ = M x/unit - momentum x₋, in a step of which no vector outgrows the
        weakest by more than `growth`. That is a guess at first, so the rounds start short.
        """
        safe = int(math.log(GROWTH) / math.log(max(growth, 1.001)))
        self._take(max(min(safe, 2 if self.steps == 1 else 6 + self.steps // 3), 1), momentum, unit)

    def _take(self, steps: int, momentum: Array | float, unit: float) -> None:
        m, lanes = self._operator, self._lanes
        terms = np.array(
            np.broadcast_arrays(m.sign / unit / m.metric, m.diagonal / unit, momentum), "f4"
        )
        removed = m.removed.vectors, m.removed.values[:, None] * m.removed.vectors * m.metric / unit
        for first in range(0, self.now.shape[1], lanes):
            panel = part = self._state[:, :, first : first + lanes]
            if not part.flags.c_contiguous:
                panel = aligned_zeros(part.shape, np.float32)
                panel[:2] = part[:2]
            _advance(*m.pattern, terms, *removed, panel, steps, (0,) * lanes)
            if panel is not part:
                part[:] = panel
        self.steps, self._unit = self.steps + steps + 1, unit

    def projected(self, diagonal: Array | None = None) -> tuple[Array, Array]:
        """A basis that makes x orthonormal, and in it the products Yₐᵀ W Y_b.

        Y runs over x, M x and, if it is given, `diagonal` times x.
        """
        width, parts = self.now.shape[1], 2 if diagonal is None else 3
        gram = np.zeros((parts * width,) * 2)
        wide = np.empty((max(ENTRIES // width, 512), parts * width))
        for top in range(0, len(self.now), len(wide)):
            chunk = wide[: len(self.now) - top]
            _widen(self.now, self._product, self._unit, self._roots, diagonal, top, chunk)
            gram += chunk.T @ chunk
        if not np.isfinite(gram).all():
            raise np.linalg.LinAlgError("the subspace iteration overflowed")
        lengths = np.maximum(np.sqrt(gram.diagonal()[:width]), 1e-20)
        shares, directions = np.linalg.eigh(gram[:width, :width] / np.outer(lengths, lengths))
        kept = shares > LOST * width
        basis = directions[:, kept] / np.sqrt(shares[kept]) / lengths[:, None]
        return basis, basis.T @ gram.reshape(parts, width, parts, width).swapaxes(1, 2) @ basis

    def rotate(self, basis: Array) -> None:
        """Random vectors take the place of any that the basis lacks."""
        kept, width = basis.shape[1], self.now.shape[1]
        full = np.zeros((width, width), np.float32)
        full[:, :kept] = basis
        for each in (self._before, self.now):
            each[:] = np.matmul(each, full, out=self._product)
        if kept < width:
            self.now[:, kept:] = self._operator.random(self._rng, width - kept)

    def vectors(self, combinations: Array) -> Array:
        return self.now @ combinations.astype(np.float32)


@jit()
def _widen(
    x: Array,
    product: Array,
    unit: float,
    roots: Array,
    diagonal: Array | None,
    top: int,
    out: Array,
) -> None:
    """Rows of √W Y side by side. Residuals come from their products, and so need float64."""
    width = np.uint64(x.shape[1])
    for i in range(len(out)):
        root, one, two, row = np.float64(roots[top + i]), x[top + i], product[top + i], out[i]
        for j in range(width):
            row[j], row[width + j] = root * one[j], root * unit * two[j]
            if diagonal is not None:
                row[width + width + j] = root * diagonal[top + i] * one[j]


@jit()
def _advance(
    starts: Array,
    columns: Array,
    weights: Array | None,
    terms: Array,
    left: Array,
    right: Array,
    vectors: Array,
    steps: int,
    lanes: tuple[int, ...],
) -> None:
    """M = diag(scale) A + diag(diagonal) - leftᵀ right. `lanes` has a place for each vector.

    `vectors` holds x₋ and x, which take turns to be overwritten. At the end it holds x₋, x and M x.
    """
    n, one, zero = len(starts) - 1, np.uint64(1), zero_lanes(vectors, lanes)
    scale, diagonal, momentum = terms
    for step in range(steps + 1):
        before, now = vectors[step % 2], vectors[1 - step % 2]
        out, inertia = (before, np.float32(1)) if step < steps else (vectors[2], np.float32(0))
        for i in range(np.uint64(n)):
            product = row_product(now, columns, weights, starts[i], starts[i + one], zero)
            product = scale[i] * product + diagonal[i] * row_like(zero, now, i)
            set_row_like(out, i, product - inertia * momentum[i] * row_like(zero, before, i))
        for at in range(len(left)):
            u, v, along = left[at], right[at], zero
            for top in range(0, n, _ROWS):
                part = zero
                for i in range(np.uint64(top), np.uint64(min(top + _ROWS, n))):
                    part += v[i] * row_like(zero, now, i)
                along += part
            for i in range(np.uint64(n)):
                set_row_like(out, i, row_like(zero, out, i) - u[i] * along)
    for i in range(n * (steps % 2)):
        first, second = row_like(zero, vectors[0], i), row_like(zero, vectors[1], i)
        set_row_like(vectors[0], i, second)
        set_row_like(vectors[1], i, first)
