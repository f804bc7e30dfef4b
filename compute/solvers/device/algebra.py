"""The mathematics of the device path, written once for every back end.

One batched eigendecomposition A = V Λ Vᵀ serves everything. Matrix products run in the working
precision, and whatever is summed over pairs or eigenvalues is float64. The first axis of every
tensor counts the graphs, which are simple.
"""

from typing import NamedTuple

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
    """A point's p_ij and dp_ij, with zeros on the diagonal, and each node's contrasts."""

    p: Tensor
    dp: Tensor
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


def probabilities(backend: Backend, runs: Runs) -> Probabilities:
    """Only the small tables are sent. The device spreads them over the nodes."""
    run_of = backend.put(np.repeat(np.arange(len(runs.p)), np.diff(runs.starts)))
    nodes = backend.put(np.arange(runs.starts[-1]))
    p, dp = (backend.put(each)[run_of][:, run_of] * (nodes[:, None] != nodes) for each in runs[1:3])
    return Probabilities(p, dp, backend.put(runs.contrasts)[run_of])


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
    """`toggle_sums` at one y, with a row for each graph.

    G = V (iy - Λ)⁻¹ Vᵀ takes two real products. As on the CPU, every pair is first treated as
    absent, and the edges are then moved over.
    """
    xp, (values, vectors, squares), (p, dp, contrasts) = backend.xp, system, probabilities

    def rebuild(diagonal: Tensor) -> Tensor:
        scaled = vectors * backend.cast(diagonal, precision)[:, None, :]
        return _wide(backend, scaled @ vectors.mT)

    def log_size(z: Tensor) -> Tensor:
        return xp.log(z.real**2 + z.imag**2) / 2

    poles = 1 / ((1j * y - values) * squares)
    g = rebuild(poles.real) + 1j * rebuild(poles.imag)
    diagonal = xp.linalg.diagonal(g)
    u = g.real @ contrasts + 1j * (g.imag @ contrasts)

    def count(toggles: Tensor, centred: Tensor, dp: Tensor) -> Tensor:
        weights = dp, centred, centred * xp.sign(dp)
        return xp.stack([(toggles * w).reshape(len(g), -1).sum(axis=1) for w in weights], axis=1)

    added = log_size(determinant_ratio(g, diagonal[:, :, None], diagonal[:, None, :], 1.0))
    toggles = count(added, -p, dp) / 2
    cavities = (u.imag * (p @ u.imag) - u.real * (p @ u.real)).sum(axis=(1, 2)) / 2

    graph, (i, j) = _graph_index(backend, edges), edges
    entries, u_i, u_j = (
        (g[graph, i, j], diagonal[graph, i], diagonal[graph, j]),
        u[graph, i],
        u[graph, j],
    )
    p, dp, centred = p[i, j], dp[i, j], _wide(backend, i != j) - p[i, j]
    removed = log_size(determinant_ratio(*entries, -1.0))
    toggles = toggles - count(added[graph, i, j], -p, dp) - count(removed, centred, dp)
    without = cavity_product(*(each[..., None] for each in entries), u_i, u_j).sum(axis=2)
    cavities = cavities + (p * (u_i * u_j).real.sum(axis=2) + centred * without).sum(axis=1)
    return xp.concatenate([toggles, cavities[:, None]], axis=1)
