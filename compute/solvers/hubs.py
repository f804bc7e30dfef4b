"""Shrink a graph that hangs from a few hubs, and keep every eigenvalue but zeros.

Such a graph has a low rank, where random probes are at their worst. Let B hold the rows of the
nodes whose neighbours are all among h hubs, and B = QR. In a basis that starts with Q's columns
those rows become R, so h nodes stand for them all.
"""

from typing import Any

import numpy as np
from scipy.sparse import block_array, csr_array, eye_array

MOST_HUBS = 512
BLOCK = 8192  # rows of B that are dense at one time


def hubs_reduced(matrix: csr_array) -> csr_array:
    """The matrix itself, unless it can be halved. The result may have negative entries."""
    n, degrees = matrix.shape[0], np.diff(matrix.indptr)
    linked = np.flatnonzero(degrees)
    most = min(MOST_HUBS, len(linked) // 4)
    if not most or 2 * np.partition(degrees, -most)[-most:].sum() < len(linked):
        return matrix
    order = np.argsort(-degrees, kind="stable")
    rank = np.argsort(order).astype(np.int32)
    # A node hangs from the first h in this order if h is above its neighbours' ranks, not its own.
    needed = np.full(n, n)
    needed[linked] = np.maximum.reduceat(rank[matrix.indices], matrix.indptr[linked]) + 1
    counts = np.bincount(needed[rank >= most], minlength=most + 1)[: most + 1].cumsum()
    h = int(np.argmax(counts - np.arange(most + 1)))
    hanging = (needed <= h) & (rank >= h)
    if 2 * (hanging.sum() - h) < len(linked):
        return matrix

    b = matrix[hanging][:, order[:h]]
    r: Any = np.empty((0, h))
    for top in range(0, b.shape[0], BLOCK):
        r = np.linalg.qr(np.vstack([r, b[top : top + BLOCK].toarray()]), mode="r")
    kept = order[~hanging[order]]  # the hubs first
    border = csr_array(r) @ eye_array(h, len(kept))
    return block_array([[matrix[kept][:, kept], border.T], [border, None]], format="csr")
