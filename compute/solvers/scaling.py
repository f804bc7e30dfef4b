"""Weights of any size, brought to where the solvers' tolerances and squares make sense."""

import math

from scipy.sparse import csr_array


def rescaled(matrix: csr_array, size: float | None = None) -> tuple[csr_array, float]:
    """The matrix in a unit near `size`, or near its largest entry, and that unit.

    It is a power of two, so dividing by it loses nothing.
    """
    if size is None:
        size = max(matrix.data.max(initial=0), -matrix.data.min(initial=0))
    unit = math.ldexp(1, math.frexp(size)[1] - 1) if size else 1.0
    if unit == 1:
        return matrix, unit
    return csr_array((matrix.data / unit, matrix.indices, matrix.indptr), matrix.shape), unit
