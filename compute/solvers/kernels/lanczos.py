"""Lanczos steps on four vectors at once, each for its own matrix A - u uᵀ.

Only extreme eigenvalues are sought, and loss of orthogonality merely repeats those, so nothing is
reorthogonalised. With B = A - u uᵀ, step m is

    w = B q_m - β_m q_{m-1},    α_m = q_mᵀ w,    β_{m+1} q_{m+1} = w - α_m q_m.

If y is an eigenvector of the tridiagonal matrix of the α and β, its Ritz pair has the residual
β_{m+1} |y_m|, even in rounded arithmetic.

    Paige, Accuracy and effectiveness of the Lanczos algorithm for the symmetric eigenproblem,
    Linear Algebra Appl. 34 (1980).
"""

import numpy as np

from compute.solvers.kernels.band import Array
from compute.solvers.kernels.lanes import QUAD, quad, set_quad
from compute.solvers.kernels.product import row_product
from compute.solvers.kernels.tridiagonal import top_pair
from ingest.jit import jit

KEPT = 2  # the first lanes can give eigenvectors
VECTOR_ERROR = 1e-3
GHOST_GAP = 1e-6  # relative; a Ritz value this near the top one is taken for its copy
_BLOCK = 16  # rows summed in the working precision, before the sum moves to float64


@jit()
def load_lane(vectors: Array, number: Array, lane: int, start: Array, u: Array) -> float:
    """Set a lane's unit start and its u, and give their product."""
    square, product = 0.0, 0.0
    for i in range(len(start)):
        square, product = square + np.float64(start[i]) ** 2, product + start[i] * u[i]
    scale = 1 / np.sqrt(square)
    for i in range(len(start)):
        vectors[0, number[i], lane], vectors[2, number[i], lane] = scale * start[i], u[i]
    return scale * product


@jit(forceinline=True)
def _add_to(totals: Array, lanes: Array, spare: Array) -> None:
    set_quad(spare, 0, lanes)
    for lane in range(QUAD):
        totals[lane] += spare[lane]


@jit()
def advance(
    starts: Array,
    columns: Array,
    weights: Array | None,
    vectors: Array,
    norms: Array,
    alphas: Array,
    along: Array,
    spent: Array,
    first: int,
    history: Array,
    breakdown: float,
) -> None:
    """Take one step for each row of `history`, which gets the kept lanes unless it has no width.

    `vectors` holds u and the last two Lanczos vectors, which are not normalised: step m's has
    length norms[m], which is also the m-th off-diagonal entry. `along` is uᵀ times the latest.
    """
    n, u = len(starts) - 1, vectors[2]
    factors = np.zeros((6, QUAD), vectors.dtype)
    spare, zero, one = factors[4], quad(factors, 5), np.uint64(1)
    for step in range(first, first + len(history)):
        q, w = vectors[step % 2], vectors[1 - step % 2]
        for lane in range(QUAD):
            scale = 1 / norms[step, lane] if norms[step, lane] > breakdown else 0.0
            before = norms[step - 1, lane] if step else 0.0
            factors[0, lane], factors[1, lane] = scale, along[lane] * scale
            factors[2, lane] = norms[step, lane] / before if before > breakdown else 0.0
        scales, of_u, of_last = quad(factors, 0), quad(factors, 1), quad(factors, 2)

        alphas[step] = 0
        for top in range(0, n, _BLOCK):
            dot = zero
            for i in range(np.uint64(top), np.uint64(min(top + _BLOCK, n))):
                product = row_product(q, columns, weights, starts[i], starts[i + one], zero)
                w_i = product * scales - of_u * quad(u, i) - of_last * quad(w, i)
                set_quad(w, i, w_i)
                dot += w_i * quad(q, i)
            _add_to(alphas[step], dot * scales, spare)

        for lane in range(QUAD):
            factors[3, lane] = alphas[step, lane] * factors[0, lane]
        of_q, norms[step + 1], along[:] = quad(factors, 3), 0, 0
        for top in range(0, n, _BLOCK):
            square, dot = zero, zero
            for i in range(top, min(top + _BLOCK, n)):
                w_i = quad(w, i) - of_q * quad(q, i)
                set_quad(w, i, w_i)
                square += w_i * w_i
                dot += w_i * quad(u, i)
            _add_to(norms[step + 1], square, spare)
            _add_to(along, dot, spare)
        for lane in range(QUAD):
            norms[step + 1, lane] = np.sqrt(norms[step + 1, lane])
            if norms[step + 1, lane] <= breakdown:
                spent[lane] = min(spent[lane], step + 1)
        one_kept, two_kept, flat = history[step - first, 0], history[step - first, 1], q.ravel()
        for i in range(len(one_kept)):
            one_kept[i], two_kept[i] = flat[QUAD * i], flat[QUAD * i + 1]


@jit()
def settle(
    pairs: Array, alphas: Array, norms: Array, spent: Array, steps: int, fresh: int, limit: float
) -> bool:
    """Note the step at which each pair converged, and say whether any has yet to.

    Soon after a pair converges, a ghost of it starts to form. So the latest step is tested, and if
    a ghost is there already, up to 64 of the `fresh` ones before it.
    """
    for at in np.flatnonzero(pairs[:, 3] == 0):
        lane, end, vector, _ = pairs[at]
        last = min(steps, spent[lane])
        for m in range(last, max(last - fresh, 0), -(1 + fresh // 64)):
            value, gap, y = top_pair(end * alphas[:m, lane], norms[1:m, lane].copy())
            allowed = min(limit, max(VECTOR_ERROR * gap, limit / 100)) if vector else limit
            if m == spent[lane] or norms[m, lane] * abs(y[-1]) <= allowed:
                pairs[at, 3] = m
                break
            if m == last and gap > GHOST_GAP * abs(value):
                break
    return not pairs[:, 3].all()
