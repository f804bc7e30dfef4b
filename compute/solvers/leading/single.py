"""One extreme eigenpair, by Lanczos steps on a single vector, which stays in the nearest caches."""

import numpy as np

from compute.solvers.kernels.tridiagonal import top_pair
from compute.solvers.krylov import scratch
from compute.solvers.leading.operator import MOST_STEPS, Operator
from ingest.graph import Array
from ingest.jit import jit

FEWEST_KEPT = 8
SPENT = 1e-5  # a step this much shorter than the matrix is rounding: the subspace is invariant
TEST_COST = 3_000  # of testing convergence, in matrix entries multiplied, for each step so far


def solve(operator: Operator, start: Array, top: bool) -> tuple[float, Array]:
    """The pair of largest magnitude, or with `top` the largest. A tie goes to the top."""
    room = scratch().view(np.float32)
    rows = min(len(room) // operator.n, MOST_STEPS + 2)
    if rows < FEWEST_KEPT:
        rows, room = FEWEST_KEPT, np.empty(FEWEST_KEPT * operator.n, np.float32)
    history = room[: rows * operator.n].reshape(rows, operator.n)
    alphas, betas = np.zeros((2, MOST_STEPS + 1))
    (starts, columns, weights), removed = operator.pattern, operator.removed
    terms = operator.sign, operator.diagonal, operator.metric, removed.values, removed.vectors

    def advance(first: int, last: int) -> int:
        if first == 0:
            history[0], history[-1], betas[0] = operator.unit(start), 0, 1
        return _advance(starts, columns, weights, *terms, history, alphas, betas, first, last)

    steps, work = 0, operator.work
    fewest = np.clip(1e5 / work, 3, 24)  # a few steps can miss a small graph's end by chance
    while True:
        # Balance the cost of testing against that of the steps taken past the end.
        more = 1 + min(int((10 + steps) * (TEST_COST / work) ** 0.5), 2 + steps // 8)
        steps = advance(steps, goal := int(np.clip(steps + more, fewest, MOST_STEPS)))
        value, gap, y = top_pair(alphas[:steps], betas[1:steps])
        if not top:
            other = top_pair(-alphas[:steps], -betas[1:steps])
            if other[0] > value * (1 + SPENT):
                value, gap, y = -other[0], *other[1:]
        if steps < goal or steps == MOST_STEPS or betas[steps] == 0:
            break
        if betas[steps] * abs(y[-1]) <= operator.allowed_residual(value, gap):
            break

    shares = (y / betas[:steps]).astype(np.float32)
    if steps < rows:
        return value, operator.unit(shares @ history[:steps])
    total = np.zeros(operator.n, np.float32)  # the first vectors are gone, so they are made again
    for step, share in enumerate(shares):
        advance(step, step + 1)
        total += share * history[step % rows]
    return value, operator.unit(total)


@jit()
def _multiply(starts: Array, columns: Array, weights: Array | None, x: Array, out: Array) -> None:
    for i in range(np.uint64(len(x))):
        total = np.float32(0)
        for at in range(np.uint64(starts[i]), np.uint64(starts[i + np.uint64(1)])):
            if weights is None:
                total += x[columns[at]]
            else:
                total += weights[at] * x[columns[at]]
        out[i] = total


@jit(fastmath=True)
def _advance(
    starts: Array,
    columns: Array,
    weights: Array | None,
    sign: int,
    diagonal: Array,
    metric: Array,
    removed_values: Array,
    removed: Array,
    history: Array,
    alphas: Array,
    betas: Array,
    first: int,
    last: int,
) -> int:
    """Gives the steps reached. Step m's vector is row m of `history`, which wraps round.

    It has the length betas[m], since each pass over the vectors costs a tenth of the product.
    """
    (rows, n), single = history.shape, np.float32
    for m in range(first, last):
        before, q, w = history[(m - 1) % rows], history[m % rows], history[(m + 1) % rows]
        _multiply(starts, columns, weights, q, w)
        inverse, of_before = single(1 / betas[m]), single(betas[m] / betas[m - 1] if m else 0)
        scale, alpha, square = single(sign * inverse), 0.0, 0.0
        for i in range(n):
            w[i] = scale * w[i] / metric[i] + inverse * diagonal[i] * q[i] - of_before * before[i]
            alpha += w[i] * q[i] * metric[i]
        for at in range(len(removed)):
            v, along = removed[at], 0.0
            for i in range(n):
                along += v[i] * q[i] * metric[i]
            share = single(removed_values[at] * along * inverse)
            for i in range(n):
                w[i] -= share * v[i]
            alpha -= removed_values[at] * along**2 * inverse
        alphas[m] = alpha * inverse
        of_q = single(alphas[m] * inverse)
        for i in range(n):
            w[i] -= of_q * q[i]
            square += w[i] * w[i] * metric[i]
        betas[m + 1] = np.sqrt(square)
        if betas[m + 1] <= SPENT * (abs(alphas[m]) + (betas[m] if m else 0)) + 1e-15:
            betas[m + 1] = 0
            return m + 1
    return last
