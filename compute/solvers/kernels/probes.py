"""Brackets on zᵀ|A|z for 16 random sign vectors z at once.

Golub and Kahan's recurrence q' ∝ A q - b q_before gives a tridiagonal T with b_1, b_2, … beside a
zero diagonal. By Coulson's integral, |T|₁₁ is an alternating series w_1 - w_2 + w_3 - …, where

    w_j = (2/π) ∫ t_j dy,    t_j = t_{j-1} b_j²/(d_j d_{j-1}),    d_j = y + b_j²/d_{j-1},

from t_0 = 1 and d_0 = y. Its partial sums are the Gauss and Gauss-Radau rules for √x on A², which
lie on either side of zᵀ|A|z/n.
"""

import numpy as np

from compute.solvers.kernels.lanes import WIDTH, row, set_row
from compute.solvers.kernels.product import row_product
from ingest.graph import Array
from ingest.jit import jit

_BLOCK = 32  # rows summed in the working precision, before the sum moves to float64
_SPENT = 1e-12  # a lane whose vector is this short has seen all of the spectrum that it can


@jit()
def load_signs(bits: Array, vectors: Array) -> None:
    scale = 1 / np.sqrt(len(bits))
    for i in range(len(bits)):
        for lane in range(WIDTH):
            vectors[0, i, lane] = scale if bits[i] >> lane & 1 else -scale
            vectors[1, i, lane] = 0


@jit()
def advance(
    starts: Array,
    columns: Array,
    weights: Array | None,
    vectors: Array,
    b: Array,
    first: int,
    last: int,
) -> Array:
    """Find b[first + 1 … last], and give zᵀAz/n if this is the start.

    As in Lanczos, the last two vectors are kept with their lengths b, and are not normalised.
    """
    n, factors, mean = len(starts) - 1, np.zeros((4, WIDTH), vectors.dtype), np.zeros(WIDTH)
    zero, one = row(factors, 3), np.uint64(1)
    for step in range(first, last):
        q, w = vectors[step % 2], vectors[1 - step % 2]
        for lane in range(WIDTH):
            alive = b[step, lane] > _SPENT
            factors[0, lane] = 1 / b[step, lane] if alive else 0
            factors[1, lane] = b[step, lane] / b[step - 1, lane] if alive and step else 0
        scales, of_last, b[step + 1] = row(factors, 0), row(factors, 1), 0
        for top in range(0, n, _BLOCK):
            square = zero
            for i in range(np.uint64(top), np.uint64(min(top + _BLOCK, n))):
                product = row_product(q, columns, weights, starts[i], starts[i + one], zero)
                w_i = product * scales - of_last * row(w, i)
                set_row(w, i, w_i)
                square += w_i * w_i
            set_row(factors, 2, square)
            for lane in range(WIDTH):
                b[step + 1, lane] += factors[2, lane]
        for lane in range(WIDTH):
            b[step + 1, lane] = np.sqrt(b[step + 1, lane])
        for i in range(n if step == 0 else 0):
            for lane in range(WIDTH):
                mean[lane] += q[i, lane] * w[i, lane]
    return mean


@jit(fastmath=True)
def series(b: Array, ys: Array, state: Array, w: Array, first: int, last: int) -> None:
    """Find w[first + 1 … last], by the trapezoid rule in log y. `state` carries t and 1/d."""
    weight = 2 / np.pi * np.log(ys[1] / ys[0])
    for lane in range(WIDTH):
        t, inverse = state[0, lane], state[1, lane]
        if first == 0:
            t[:], inverse[:] = 1, 1 / ys
        for j in range(first + 1, last + 1):
            total = 0.0
            for at in range(len(ys)):
                rise = b[j, lane] ** 2 * inverse[at]
                inverse[at] = 1 / (ys[at] + rise)
                t[at] = t[at] * rise * inverse[at] + 1e-100  # clear of subnormals, which are slow
                total += t[at] * ys[at]
            w[j, lane] = weight * total if j > 1 else b[1, lane]  # the first has a long tail
