"""Stage two of the tridiagonal reduction: chase each column's bulge down the band.

The band is block tridiagonal: `diagonal[p]` is block (p, p) and `right[p]` is block (p, p + 1).
Each sweep finishes one index and moves every block boundary down by one. Index i always sits in
lane i mod 16, so the blocks stay where they are, and only one row and column of each is replaced.
Both arrays end with two blocks of zeros.

With H = 1 - v vᵀ for block p's indices, one step of a sweep is

    D ← H D H = D - v yᵀ - y vᵀ,    y = D v - ½ (vᵀ D v) v        on the diagonal block
    B ← H B H'                                                    on the block to its right

where H' is the reflector that clears the first row of H B, and is the next block's H. The rest of
that bulge is left for later sweeps.

    Lang, A parallel algorithm for reducing symmetric banded matrices to tridiagonal form,
    SIAM J. Sci. Comput. 14 (1993).
"""

import math
from typing import Any

from compute.solvers.kernels.band import NEGLIGIBLE, kernel
from compute.solvers.kernels.lanes import WIDTH, entry, replace, row, set_row, total
from ingest.graph import Array
from ingest.jit import inner

inlined = inner(_nrt=False, forceinline=True)


def reflector_count(n: int) -> int:
    """An upper bound on the reflectors that `chase` writes."""
    return n * (n // (2 * WIDTH) + 2)


@inlined
def _blocks_after(column: int, n: int) -> int:
    return (n - column + WIDTH - 2) // WIDTH


@inlined
def _shift(diagonal: Array, right: Array, p: int, lane: int) -> None:
    """Block p gives up the index in `lane` and takes over the one from block p + 1."""
    here, beside, after = diagonal[p], right[p], diagonal[p + 1]
    for i in range(WIDTH):
        here[lane, i] = here[i, lane] = entry(beside, i, lane)
        beside[i, lane] = 0
    here[lane, lane] = entry(after, lane, lane)
    set_row(beside, lane, replace(row(after, lane), lane, entry(right[p + 1], lane, lane)))


@inlined
def _reflect(x: Array, i: int, lane: int, v: Array) -> None:
    """Fold row i of x onto one lane, and write the reflector that does so to v."""
    head, square = entry(x, i, lane), total(row(x, i) * row(x, i))
    norm = math.copysign(math.sqrt(square), head)
    one = x.dtype.type(1 if square > NEGLIGIBLE else 0)
    scale = one / math.sqrt(square + norm * head) if one else one
    set_row(v, 0, replace(row(x, i), lane, head + norm) * scale)
    set_row(x, i, replace(row(x, i) * 0, lane, -norm))


@inlined
def _combine_rows(v: Array, block: Array) -> Any:
    """vᵀ block"""
    even, odd = entry(v, 0, 0) * row(block, 0), entry(v, 0, 1) * row(block, 1)
    for i in range(2, WIDTH, 2):
        even += entry(v, 0, i) * row(block, i)
        odd += entry(v, 0, i + 1) * row(block, i + 1)
    return even + odd


@kernel
def chase(diagonal: Array, right: Array, reflectors: Array, d: Array, e: Array, work: Array) -> int:
    """Write the tridiagonal matrix to d and e, and return the number of reflectors used."""
    n, used = len(d), 0
    for column in range(n):
        leaving, lane = column % WIDTH, (column + 1) % WIDTH
        d[column] = entry(diagonal[0], leaving, leaving)
        last = entry(right[0], leaving, leaving)
        set_row(work, 0, replace(row(diagonal[0], leaving), leaving, last))
        _reflect(work, 0, lane, reflectors[used])
        e[column] = entry(work, 0, lane)
        _shift(diagonal, right, 0, leaving)

        for p in range(_blocks_after(column, n)):
            _shift(diagonal, right, p + 1, leaving)  # early, so its stores land before we load
            v, following = reflectors[used], reflectors[used + 1]
            here, beside = diagonal[p], right[p]
            used += 1

            # Reflecting the rows of the right block fills it; the next reflector clears one row.
            w = _combine_rows(v, beside)
            set_row(work, 0, row(beside, lane) - entry(v, 0, lane) * w)
            _reflect(work, 0, lane, following)

            y = _combine_rows(v, here)
            v_all = row(v, 0)
            y -= total(y * v_all * 0.5) * v_all
            set_row(work, 1, y)
            for i in range(WIDTH):
                set_row(here, i, row(here, i) - entry(v, 0, i) * y - entry(work, 1, i) * v_all)

            u = row(following, 0)
            for i in range(WIDTH):
                filled = row(beside, i) - entry(v, 0, i) * w
                set_row(beside, i, filled - total(filled * u) * u)
            set_row(beside, lane, row(work, 0))
    return used


@kernel
def undo_chase(reflectors: Array, y: Array, z: Array) -> None:
    """Take y from the tridiagonal matrix's basis to the band's. z starts as rows of zeros."""
    n, used = len(y), len(reflectors)
    for column in range(n - 1, -1, -1):
        lane = column % WIDTH
        carried = y[column]
        blocks = _blocks_after(column, n)
        used -= blocks
        for p in range(blocks):
            v = row(reflectors, used + p)
            set_row(z, p, row(z, p) - total(v * row(z, p)) * v)
        for p in range(blocks + 1):
            carried, z[p, lane] = z[p, lane], carried
