"""Stage one of the tridiagonal reduction: a dense symmetric matrix to a band of width 16.

LAPACK's one-stage reduction spends half its work in matrix-vector products. Here, as in Bischof,
Lang and Sun's successive band reduction, nearly all of it is products of 16 by 16 tiles.

The matrix is a stack of panels of 16 columns, and only its lower tiles are used. `tiles[J + 1, I]`
is tile (I, J). `tiles[0]` is a border whose first column becomes the first basis vector, and the
last panel is spare.
Reflectors have |v|² = 2, so that H = 1 - v vᵀ. Each step factors the panel under the diagonal as
QR, writes its 16 reflectors as Q = 1 - V T Vᵀ, and takes what is left of A to Qᵀ A Q.

    Bischof, Lang and Sun, A framework for symmetric band reduction, ACM TOMS 26 (2000).
    Schreiber and Van Loan, A storage-efficient WY representation for products of Householder
    transformations, SIAM J. Sci. Stat. Comput. 10 (1989).
"""

import math

import numpy as np

from compute.solvers.kernels.lanes import WIDTH, entry, multiply_add, replace, row, set_row, total
from compute.solvers.kernels.tickets import fetch_add, wait
from ingest.graph import Array
from ingest.jit import inner, jit

NEGLIGIBLE = 1e-30  # a squared norm below this would lose digits to underflow in float32
TAKEN, DONE = 0, 1  # the counts of tasks
# These kernels allocate nothing, so their array views need no reference counts.
kernel, part = jit(_nrt=False), inner(_nrt=False)


@part
def add_product(c: Array, x: Array, y: Array) -> None:
    multiply_add((c,), x, (y,), WIDTH, 1)


@part
def add_two_products(c: Array, d: Array, x: Array, ys: Array) -> None:
    """c += x ys[0] and d += x ys[1]"""
    multiply_add((c, d), x, (ys[0], ys[1]), WIDTH, 1)


@part
def _add_transposed_product(c: Array, x: Array, y: Array) -> None:
    multiply_add((c,), x, (y,), 1, WIDTH)


@part
def clear(rows: Array) -> None:
    for i in range(rows.size // WIDTH):
        set_row(rows, i, 0.0)


@part
def scaled_transpose(out: Array, x: Array, factor: float) -> None:
    for i in range(WIDTH):
        for j in range(WIDTH):
            out[i, j] = factor * entry(x, j, i)


@part
def _factor_panel(panel: Array, r: Array, work: Array) -> None:
    """Householder QR. The 16 reflectors replace the columns of `panel`, and `r` gets R."""
    height = panel.size // WIDTH
    for j in range(WIDTH):
        # One pass gives the norm of column j and its products with the other columns.
        set_row(work, 0, 0.0)
        even, odd = row(work, 0), row(work, 0)
        for i in range(j - j % 2, height, 2):  # the rows above j are already zero in column j
            even += entry(panel, i, j) * row(panel, i)
            odd += entry(panel, i + 1, j) * row(panel, i + 1)
        set_row(work, 0, even + odd)
        head, square = np.float64(entry(panel, j, j)), np.float64(work[0, j])
        norm = math.copysign(math.sqrt(square), head)
        scale = 1 / math.sqrt(square + norm * head) if square > NEGLIGIBLE else 0.0
        set_row(work, 0, (row(work, 0) + norm * row(panel, j)) * scale)
        work[0, : j + 1] = 0  # columns up to j hold reflectors

        w, v_head = row(work, 0), scale * (head + norm)
        set_row(r, j, replace(row(panel, j) - v_head * w, j, -norm))
        r[j, :j] = 0
        panel[0, j, j] = v_head
        panel[0, j, j + 1 :] = 0
        narrow = panel.dtype.type(scale)
        for i in range(j + 1, height):
            v_i = narrow * entry(panel, i, j)
            set_row(panel, i, replace(row(panel, i) - v_i * w, j, v_i))


@part
def _accumulate(v: Array, t: Array, gram: Array) -> None:
    """Find Tᵀ, where the product of the 16 reflectors is 1 - V T Vᵀ."""
    clear(gram)
    for i in range(len(v)):
        _add_transposed_product(gram, v[i], v[i])
    clear(t)
    for i in range(WIDTH):
        t_i = replace(row(t, i), i, 1.0)
        for j in range(i):
            t_i -= entry(gram, i, j) * row(t, j)
        set_row(t, i, t_i)


@part
def _find_reflectors(v: Array, r: Array, t: Array, u: Array, x: Array) -> None:
    """Factor the panel v in place, and find U = V T."""
    _factor_panel(v, r, x)
    _accumulate(v, t, x)
    scaled_transpose(x, t, 1.0)
    for i in range(len(v)):
        clear(u[i])
        add_product(u[i], v[i], x)


@part
def _multiply(tiles: Array, u: Array, w: Array, first: int, stride: int) -> None:
    """What some of the panels give to A U."""
    size = tiles.shape[1]
    clear(w)
    for j in range(first, size, stride):
        panel = tiles[j + 1]
        add_product(w[j], panel[j], u[j])
        for i in range(j + 1, size):
            add_product(w[i], panel[i], u[j])
            _add_transposed_product(w[j], panel[i], u[i])


@part
def _correct(v: Array, u: Array, shares: Array, step: int, x: Array, y: Array) -> None:
    """From the shares of A U, leave W = A U - ½ V (Uᵀ A U) in the first."""
    w = shares[0]
    for share in range(1, len(shares)):
        for i in range(step * WIDTH, len(v) * WIDTH):
            set_row(w, i, row(w, i) + row(shares[share], i))
    clear(y)
    for i in range(step, len(v)):
        _add_transposed_product(y, u[i], w[i])
    scaled_transpose(x, y, -0.5)
    for i in range(step, len(v)):
        add_product(w[i], v[i], x)


@part
def _reflect(tiles: Array, w: Array, step: int, share: int, shares: int, scratch: Array) -> None:
    """Take some of the panels to those of A - V Wᵀ - W Vᵀ."""
    size, v, of_w, of_v = tiles.shape[1], tiles[step], scratch[:2], scratch[2:4]
    # Two panels at a time, and backwards, to start on what is still in the cache.
    for j in range(size - 1 - (size - 1 - step) % 2 - 2 * share, step - 1, -2 * shares):
        for side in range(2):
            scaled_transpose(of_w[side], w[j + side], -1.0)
            scaled_transpose(of_v[side], v[min(j + side, size - 1)], -1.0)
        left, right = tiles[j + 1], tiles[j + 2]
        for i in range(j, size):
            add_two_products(left[i], right[i], v[i], of_w)
            add_two_products(left[i], right[i], w[i], of_v)


@kernel
def reduce_to_band(
    tiles: Array, below: Array, factors: Array, u: Array, w: Array, scratch: Array, counters: Array
) -> None:
    """Leave the band in the diagonal tiles and `below`, and the reflectors under the diagonal.

    `below[J + 1]` is tile (J + 1, J), and `factors` gets each panel's Tᵀ. `u` is a spare panel.
    Each half of a step is one small task and then a large one in shares, for threads to take.
    `w` has a spare panel for each share, `scratch` four spare tiles, and `counters` starts at 0.
    """
    shares = len(w)
    task, tasks = fetch_add(counters, TAKEN, 1), 2 * tiles.shape[1] * (shares + 1)
    while task < tasks:
        half, share = task // (shares + 1), task % (shares + 1) - 1
        step, spare = half // 2, scratch[max(share, 0)]
        wait(counters, DONE, task - max(share, 0))
        if half % 2 == 0 and share < 0:
            _find_reflectors(tiles[step, step:], below[step], factors[step], u[step:], spare[0])
        elif half % 2 == 0:
            _multiply(tiles, u, w[share], step + share, shares)
        elif share < 0:
            _correct(tiles[step], u, w, step, spare[0], spare[1])
        else:
            _reflect(tiles, w[0], step, share, shares, spare)
        fetch_add(counters, DONE, 1)
        task = fetch_add(counters, TAKEN, 1)
    wait(counters, DONE, tasks)


@kernel
def undo_band(tiles: Array, factors: Array, z: Array, work: Array) -> None:
    """Take a vector from the band matrix's basis back to the original one, in place."""
    for step in range(len(factors) - 1, -1, -1):
        v, rows = tiles[step], range(step * WIDTH, len(z))
        clear(work)
        along = row(work, 0)
        for i in rows:
            along += z[i] * row(v, i)
        set_row(work, 0, along)
        for j in range(WIDTH):
            set_row(work, 1, row(work, 1) + work[0, j] * row(factors[step], j))
        for i in rows:
            z[i] -= total(row(v, i) * row(work, 1))
