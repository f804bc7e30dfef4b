"""Block Lanczos steps on four vectors, which lie side by side and so share each sparse product.

With n by 4 blocks Q_m of orthonormal columns, step m is

    W = A Q_m - Q_{m-1} β_mᵀ,    α_m = Q_mᵀ W,    Q_{m+1} β_{m+1} = W - Q_m α_m,

where β is upper triangular. Each new block is also made orthogonal to any eigenvector that is
known already. Only the ends of the spectrum are sought, and loss of orthogonality merely repeats
those, so nothing else is reorthogonalised.

    Golub and Underwood, The block Lanczos method for computing eigenvalues, in Mathematical
    Software III (1977).
    Fukaya et al., Shifted Cholesky QR for computing the QR factorization of ill-conditioned
    matrices, SIAM J. Sci. Comput. 42 (2020).
"""

import math

import numpy as np

from compute.solvers.kernels.lanes import (
    QUAD,
    WIDTH,
    quad,
    row,
    set_quad,
    set_row,
    spread,
    stretched,
    zero_lanes,
)
from compute.solvers.kernels.product import row_product
from ingest.graph import Array
from ingest.jit import inner, jit

RING = 3  # blocks that a step needs
_RUN = 128  # SIMD rows summed in the working precision, before the sum moves to float64
_CANCELLED = 0.05  # a column left with less of its squared length is orthogonalised again
_MOST_ROUNDS = 6


@inner()
def slot(blocks: Array, m: int) -> Array:
    """Q_m. The first blocks are kept, and later ones take turns in the last places."""
    kept = len(blocks) - RING
    return blocks[m if m < kept else kept + (m - kept) % RING]


@jit()
def multiply(starts: Array, columns: Array, weights: Array | None, x: Array, out: Array) -> None:
    """A block's length is a multiple of four, and its rows past the matrix's are zero."""
    zero, one = zero_lanes(x, (0, 0, 0, 0)), np.uint64(1)
    for i in range(np.uint64(len(starts) - 1)):
        set_quad(out, i, row_product(x, columns, weights, starts[i], starts[i + one], zero))
    for i in range(len(starts) - 1, len(out)):
        set_quad(out, i, zero)


@inner()
def _tile(c: Array, tiles: Array) -> None:
    """Each row of c four times over, since a SIMD row of a block holds four nodes."""
    for j in range(len(c)):
        for lane in range(WIDTH):
            tiles[j, lane] = c[j, lane % QUAD]


@inner()
def _add_product(w: Array, keep: bool, x: Array, c: Array, tiles: Array) -> None:
    """W += X c, or with no `keep`, W = X c."""
    _tile(c, tiles)
    c0, c1, c2, c3 = row(tiles, 0), row(tiles, 1), row(tiles, 2), row(tiles, 3)
    for i in range(len(w) // QUAD):
        x0, x1, x2, x3 = spread(row(x, i))
        product = x0 * c0 + x1 * c1 + x2 * c2 + x3 * c3
        set_row(w, i, row(w, i) + product if keep else product)


@inner()
def _subtract(w: Array, x: Array, c: Array, y: Array, out: Array, p: Array, tiles: Array) -> None:
    """W -= [X p] c, and then out = [Y p]ᵀ W, in one pass."""
    _tile(c, tiles)
    c0, c1, c2, c3, c4 = row(tiles, 0), row(tiles, 1), row(tiles, 2), row(tiles, 3), row(tiles, 4)
    rows = len(w) // QUAD
    out[:] = 0
    for top in range(0, rows, _RUN):
        g0 = g1 = g2 = g3 = g4 = 0 * c0
        for i in range(top, min(top + _RUN, rows)):
            (x0, x1, x2, x3), p_i = spread(row(x, i)), stretched(p, i)
            new = row(w, i) - x0 * c0 - x1 * c1 - x2 * c2 - x3 * c3 - p_i * c4
            set_row(w, i, new)
            y0, y1, y2, y3 = spread(row(y, i))
            g0, g1, g2, g3 = g0 + y0 * new, g1 + y1 * new, g2 + y2 * new, g3 + y3 * new
            g4 += p_i * new
        for j, g in enumerate((g0, g1, g2, g3, g4)):
            set_row(tiles, j, g)
        for j in range(QUAD + 1):
            for k in range(QUAD):
                out[j, k] += tiles[j, k] + tiles[j, k + 4] + (tiles[j, k + 8] + tiles[j, k + 12])


@inner()
def _factorize(small: Array, beta: Array, rounding: float, breakdown: float) -> bool:
    """From WᵀW = RᵀR, find R⁻¹, and put R β in β. Say whether W R⁻¹ will be orthonormal.

    A column that is lost in rounding is only magnified, for the next round to see. One that is
    truly spent is set to zero, and leaves a zero on β's diagonal.
    """
    gram, r, inverse, sound = small[2], small[3], small[4], True
    for j in range(QUAD):
        pivot, whole, length = gram[j, j], gram[j, j] + small[1, QUAD, j] ** 2, 0.0
        for k in range(QUAD):
            pivot -= r[k, j] ** 2 if k < j else 0.0
            whole += small[0, k, j] ** 2 + small[1, k, j] ** 2
            length += beta[j, k] ** 2
            r[j, k] = inverse[k, j] = 0.0
        floor = 100 * rounding * gram[j, j]
        if max(pivot, floor) * length <= breakdown**2:
            continue
        sound &= pivot >= _CANCELLED * whole
        r[j, j] = math.sqrt(max(pivot, floor))
        inverse[j, j] = 1 / r[j, j]
        for k in range(j + 1, QUAD if pivot > floor else 0):
            r[j, k] = gram[j, k] * inverse[j, j]
            for i in range(j):
                r[j, k] -= r[i, j] * r[i, k] * inverse[j, j]
        for i in range(j):
            for k in range(i, j):
                inverse[i, j] -= inverse[i, k] * r[k, j] * inverse[j, j]
    for j in range(QUAD):
        for k in range(j, QUAD):
            beta[j, k] *= r[j, j]
            for i in range(j + 1, k + 1):
                beta[j, k] += r[j, i] * beta[i, k]
    return sound


@jit()
def advance(
    starts: Array,
    columns: Array,
    weights: Array | None,
    u: Array,
    is_known: bool,
    blocks: Array,
    alphas: Array,
    betas: Array,
    first: int,
    last: int,
    breakdown: float,
) -> None:
    """Take the steps from `first` to before `last`. Step 0 only orthonormalises the start, Q_1.

    If u `is_known` as a unit eigenvector, the blocks avoid it. Otherwise the matrix is A - u uᵀ.
    """
    small, tiles = np.zeros((5, QUAD + 1, QUAD)), np.empty((QUAD + 1, WIDTH), blocks.dtype)
    of_before, of_q, gram, inverse = small[0], small[1], small[2], small[4]
    for m in range(first, last):
        before, q, w = slot(blocks, max(m - 1, 0)), slot(blocks, m), slot(blocks, m + 1)
        if m:
            multiply(starts, columns, weights, q, w)
        of_before[:] = 0
        for i in range(0 if is_known else len(u)):
            for k in range(QUAD):
                of_before[QUAD, k] += u[i] * q[i, k]
        for j in range(QUAD):
            for k in range(QUAD):
                of_before[j, k], betas[m + 1, j, k] = betas[m, k, j] if m > 1 else 0.0, j == k
        for again in range(_MOST_ROUNDS):
            _subtract(w, before, of_before, q, of_q, u, tiles)
            for k in range(0 if is_known else QUAD):
                of_q[QUAD, k] = 0
            for j in range(0 if again else QUAD):
                for k in range(QUAD):
                    alphas[m, j, k] = (of_q[j, k] + of_q[k, j]) / 2
            _subtract(w, q, of_q, w, gram, u, tiles)
            sound = _factorize(small, betas[m + 1], np.finfo(w.dtype).eps, breakdown)
            _add_product(w, False, w, inverse, tiles)
            if sound:
                break
            of_q[:] = 0
            _subtract(w, q, of_q, before, of_before, u, tiles)
            of_before[QUAD] = 0


@jit()
def add_blocks(total: Array, blocks: Array, shares: Array, first: int, last: int) -> None:
    """total += Σ Q_m shares[m - 1]"""
    tiles = np.empty((QUAD, WIDTH), blocks.dtype)
    for m in range(first, last):
        _add_product(total, True, slot(blocks, m), shares[m - 1], tiles)


@jit()
def rayleigh(x: Array, products: Array, u: Array) -> Array:
    """Each column's squared length, Rayleigh quotient and squared residual.

    The `products` are A x, and the first column's matrix is A - u uᵀ.
    """
    found, along = np.zeros((3, QUAD)), 0.0
    for i in range(len(u)):
        along += u[i] * x[i, 0]
    square = value = residual = zero_lanes(x, (0, 0, 0, 0))
    for i in range(len(u)):
        products[i, 0] -= along * u[i]
    for i in range(len(u)):
        square, value = square + quad(x, i) * quad(x, i), value + quad(x, i) * quad(products, i)
    value = value / square
    for i in range(len(u)):
        left = quad(products, i) - value * quad(x, i)
        residual += left * left
    for j, lanes in enumerate((square, value, residual / square)):
        set_quad(found, j, lanes)
    return found
