"""The mathematics of the device path, written once for every back end.

One batched eigendecomposition A = V Λ Vᵀ serves everything. Matrix products run in the working
precision, and whatever is summed over pairs or eigenvalues is float64. The first axis of every
tensor counts the graphs, which are simple.
"""

from typing import Any, NamedTuple

import numpy as np

from compute.solvers.device.backend import Backend, Tensor
from compute.solvers.kernels.toggles import cavity_product, determinant_ratio
from ingest.models.blocks import Runs

SECTIONS = 64
ROUNDS = 10
LOG_SPAN = 120  # a secular root lies at least exp(-LOG_SPAN) of the way between its poles
LEAST_COUPLING = 1e-20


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


class Eigensystem(NamedTuple):
    values: Tensor  # ascending
    vectors: Tensor  # as columns
    squares: Tensor  # each vector's squared length, since float32 leaves a bias in it


def _wide(backend: Backend, tensor: Tensor) -> Tensor:
    return backend.cast(tensor, "float64")


def _graph_index(backend: Backend, edges: Edges) -> Tensor:
    return backend.put(np.arange(len(edges.i), dtype=np.int32)[:, None])


def adjacency(backend: Backend, precision: str, n: int, edges: Edges) -> Tensor:
    ones = backend.cast(edges.i != edges.j, precision)
    half = backend.scatter((len(ones), n, n), (_graph_index(backend, edges), *edges), ones)
    return half + half.mT


def probabilities(backend: Backend, runs: list[Runs]) -> Probabilities:
    """From each graph's point."""
    run_of = np.repeat(np.arange(len(runs[0].p)), np.diff(runs[0].starts))
    tables = np.array([each.p for each in runs]), np.array([each.dp for each in runs])
    nodes = run_of, np.eye(len(runs[0].p))[run_of], runs[0].contrasts[run_of]
    return Probabilities(*map(backend.put, (*tables, *nodes)))


def eigensystem(backend: Backend, a: Tensor) -> Eigensystem:
    """Rayleigh quotients replace the solver's eigenvalues, which removes any bias it has."""
    vectors = backend.xp.linalg.eigh(a)[1]
    squares = _wide(backend, vectors * vectors).sum(axis=1)
    return Eigensystem(
        _wide(backend, vectors * (a @ vectors)).sum(axis=1) / squares, vectors, squares
    )


def modularity(
    backend: Backend, precision: str, a: Tensor, system: Eigensystem
) -> tuple[Tensor, Tensor, Tensor]:
    """The top eigenvalue and eigenvector of Q = A - s sᵀ/Σs, and a bound on the vector's error.

    In A's eigenbasis Q is Λ - z zᵀ, whose top two eigenvalues lie just above λ2 and λ3. They
    are roots μ of the secular equation Σ z_i²/(λ_i - μ) = 1, with eigenvectors (Λ - μ)⁻¹ z (Golub,
    Some modified matrix eigenvalue problems, SIAM Review 15, 1973).
    """
    xp, (values, vectors, squares) = backend.xp, system

    def times(matrix: Tensor, x: Tensor) -> Tensor:
        return _wide(backend, matrix @ backend.cast(x, precision)[..., None])[..., 0]

    def dot(x: Tensor, y: Tensor) -> Tensor:
        return (x * y).sum(axis=1)[:, None]

    s = _wide(backend, a.sum(axis=2))
    total = s.sum(axis=1)[:, None]
    z = times(vectors.mT, s) / xp.sqrt(squares * total)
    z = xp.where(abs(z) < LEAST_COUPLING, LEAST_COUPLING, z)
    poles = values[:, -3:-1]
    offsets = values[:, None, :] - poles[..., None]
    rises = _secular_roots(backend, offsets, z, xp.clip(values[:, -2:] - poles, min=1e-200))
    roots = poles + rises

    y = z / (offsets[:, 1] - rises[:, 1:])
    v = times(vectors, y / xp.sqrt(squares * dot(y, y)))
    v = v / xp.sqrt(dot(v, v))
    qv = times(a, v) - s * dot(s, v) / total
    residual = qv - roots[:, 1:] * v
    error = xp.sqrt(dot(residual, residual))[:, 0] + float(np.finfo(precision).eps) * values[:, -1]
    return dot(v, qv)[:, 0], v, error / abs(roots[:, 1] - roots[:, 0])


def _secular_roots(backend: Backend, offsets: Tensor, z: Tensor, widths: Tensor) -> Tensor:
    """Solve Σ z²/(offset - rise) = 1 for rises in (0, width).

    A root can hug its pole, so the search is in the logarithm. It tries many values a round, since
    on a GPU the number of rounds is what costs.
    """
    xp, step = backend.xp, float(LOG_SPAN)
    sections = backend.put(np.arange(1.0, SECTIONS))
    low, weights = xp.log(widths) - LOG_SPAN, (z * z)[:, None, None, :]
    for _ in range(ROUNDS):
        step /= SECTIONS
        trials = xp.exp(low[..., None] + step * sections)
        short = (weights / (offsets[:, :, None, :] - trials[..., None])).sum(axis=3) < 1
        low = low + step * _wide(backend, short).sum(axis=2)
    return xp.exp(low)


def pair_sums(
    backend: Backend,
    precision: str,
    edges: Edges,
    system: Eigensystem,
    probabilities: Probabilities,
    y: Tensor,
) -> Tensor:
    """`toggle_sums` with a row for each graph, at its own y.

    G = V (iy - Λ)⁻¹ Vᵀ takes two real products. As on the CPU, every pair is first treated as
    absent, and the edges are then moved over.
    """
    xp, (values, vectors, squares) = backend.xp, system
    p, dp, run_of, members, contrasts = probabilities

    def rebuild(diagonal: Tensor) -> Tensor:
        scaled = vectors * backend.cast(diagonal, precision)[:, None, :]
        return _wide(backend, scaled @ vectors.mT)

    def count(toggles: Tensor, centred: Tensor, dp: Tensor) -> Tensor:
        weights = dp, centred, centred * xp.sign(dp)
        return xp.stack([(toggles * w).reshape(len(w), -1).sum(axis=1) for w in weights], axis=1)

    poles = 1 / ((1j * y - values) * squares)
    real, imaginary = rebuild(poles.real), rebuild(poles.imag)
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
    without = cavity_product(*(each[..., None] for each in entries), u_i, u_j).sum(axis=2)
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
