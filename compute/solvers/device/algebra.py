"""A batch's matrices and resolvents on a device, written once for every back end.

Matrix products run in the working precision, and whatever is summed over pairs is float64. The
first axis of every tensor counts the graphs, which are simple.
"""

from typing import Any, NamedTuple

import numpy as np

from compute.solvers.device.backend import Backend, Tensor
from compute.solvers.kernels.toggles import cavity_product, determinant_ratio
from ingest.models.blocks import Runs

SMALL_BLOCK = 128  # up to here, the library factorises a matrix itself


class Edges(NamedTuple):
    """Edge lists of one length. A shorter list is padded with (0, 0)."""

    i: Tensor
    j: Tensor


class Probabilities(NamedTuple):
    """Each graph's p and dp between runs of like nodes. The runs are the same all along a curve."""

    p: Tensor
    dp: Tensor
    run_of: Tensor  # each node
    members: Tensor  # a row for each node, with a 1 for its run
    contrasts: Tensor


def _wide(backend: Backend, tensor: Tensor) -> Tensor:
    return backend.cast(tensor, "float64")


def _graph_index(backend: Backend, edges: Edges) -> Tensor:
    return backend.xp.arange(len(edges.i), device=backend.device)[:, None]


def adjacency(backend: Backend, precision: str, n: int, edges: Edges) -> Tensor:
    ones = backend.cast(edges.i != edges.j, precision)
    half = backend.scatter((len(ones), n, n), (_graph_index(backend, edges), *edges), ones)
    return half + half.mT


def bordered(backend: Backend, precision: str, size: int, edges: Edges) -> Tensor:
    """Each A from the second row and column on, with its degrees in the first."""
    a = adjacency(backend, precision, size, Edges(edges.i + 1, edges.j + 1))
    degrees, is_first = a.sum(axis=2), backend.xp.arange(size, device=backend.device) == 0
    return a + degrees[:, None, :] * is_first[:, None] + degrees[:, :, None] * is_first


def probabilities(backend: Backend, runs: list[Runs]) -> Probabilities:
    """From each graph's point."""
    run_of = np.repeat(np.arange(len(runs[0].p)), np.diff(runs[0].starts))
    tables = np.array([each.p for each in runs]), np.array([each.dp for each in runs])
    nodes = run_of, np.eye(len(runs[0].p))[run_of], runs[0].contrasts[run_of]
    return Probabilities(*map(backend.put, (*tables, *nodes)))


def resolvent(backend: Backend, a: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    """The two parts of G = (iy - A)⁻¹ = -(A + iy)(A² + y²)⁻¹, with each graph at its own y."""
    unit = backend.xp.eye(a.shape[1], dtype=a.dtype, device=backend.device)
    factor = _inverse_factor(backend.xp, a @ a + backend.cast(y * y, a.dtype) * unit)
    inverse = factor.mT @ factor
    return -_wide(backend, a @ inverse), -y * _wide(backend, inverse)


def _inverse_factor(xp: Any, m: Tensor) -> Tensor:
    """L⁻¹, where L is the Cholesky factor. By halves, nearly all the work is matrix products."""
    if m.shape[1] <= SMALL_BLOCK:
        return xp.linalg.inv(xp.linalg.cholesky(m))
    half = m.shape[1] // 2
    first = _inverse_factor(xp, m[:, :half, :half])
    below = m[:, half:, :half] @ first.mT
    second = _inverse_factor(xp, m[:, half:, half:] - below @ below.mT)
    corner = -second @ (below @ first)
    rows = [first, xp.zeros_like(corner.mT)], [corner, second]
    return xp.concatenate([xp.concatenate(each, axis=2) for each in rows], axis=1)


def pair_sums(
    backend: Backend, edges: Edges, real: Tensor, imaginary: Tensor, probabilities: Probabilities
) -> Tensor:
    """`toggle_sums` with a row for each graph, from the two parts of its resolvent.

    As on the CPU, every pair is first treated as absent, and the edges are then moved over.
    """
    xp, (p, dp, run_of, members, contrasts) = backend.xp, probabilities

    def count(toggles: Tensor, centred: Tensor, dp: Tensor) -> Tensor:
        weights = dp, centred, centred * xp.sign(dp)
        return xp.stack([(toggles * w).reshape(len(w), -1).sum(axis=1) for w in weights], axis=1)

    diagonal = xp.linalg.diagonal(real) + 1j * xp.linalg.diagonal(imaginary)
    u = real @ contrasts + 1j * (imaginary @ contrasts)

    # p is constant between two runs, so their pairs are summed first, and a node with itself less.
    added = _added(xp, real, imaginary, diagonal)
    own_p, own_dp = (xp.linalg.diagonal(each)[:, run_of] for each in (p, dp))
    toggles = count(members.mT @ added @ members, -p, dp)
    toggles = (toggles - count(xp.linalg.diagonal(added), -own_p, own_dp)) / 2
    sums = members.mT @ u.real + 1j * (members.mT @ u.imag)
    pairs = (p * (sums @ sums.mT).real).sum(axis=(1, 2))
    cavities = ((own_p * (u * u).real.sum(axis=2)).sum(axis=1) - pairs) / 2

    graph, (i, j) = _graph_index(backend, edges), edges
    g_ij = real[graph, i, j] + 1j * imaginary[graph, i, j]
    entries, u_i, u_j = (g_ij, diagonal[graph, i], diagonal[graph, j]), u[graph, i], u[graph, j]
    is_edge = _wide(backend, i != j)
    p, dp = (each[graph, run_of[i], run_of[j]] * is_edge for each in (p, dp))
    removed, centred = xp.log(abs(determinant_ratio(*entries, -1.0))), is_edge - p
    toggles = toggles - count(added[graph, i, j], -p, dp) - count(removed, centred, dp)
    g_ij, g_ii, g_jj = (each[..., None] for each in entries)  # an axis for the contrasts
    without = cavity_product(g_ij, g_ii, g_jj, u_i, u_j).sum(axis=2)
    cavities = cavities + (p * (u_i * u_j).real.sum(axis=2) + centred * without).sum(axis=1)
    return xp.concatenate([toggles, cavities[:, None]], axis=1)


def _added(xp: Any, real: Tensor, imaginary: Tensor, diagonal: Tensor) -> Tensor:
    """log |`determinant_ratio`| for adding each pair, which is |(1 - G_ij)² - G_ii G_jj|.

    PyTorch makes one pass over memory for each operation, so this is in real numbers and in place.
    """
    parts = xp.stack([diagonal.real, diagonal.imag], axis=2)
    rest = 1 - real
    along = parts @ xp.stack([-diagonal.real, diagonal.imag], axis=1)
    along += rest * rest
    along -= imaginary * imaginary
    across = parts @ xp.stack([diagonal.imag / 2, diagonal.real / 2], axis=1)
    rest *= imaginary
    across += rest
    across *= 2
    return xp.log(xp.hypot(along, across))
