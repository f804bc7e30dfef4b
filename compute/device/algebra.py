"""The mathematics of the device path, written once for every back end.

One batched eigendecomposition A = V Λ Vᵀ serves everything. Matrix products run in the working
precision, and whatever is summed over pairs or eigenvalues is float64. The first axis of every
tensor counts the graphs, which are simple and have two equal groups.
"""

from typing import NamedTuple

import numpy as np

from compute.device.backend import Backend, Tensor
from compute.kernels.toggles import cavity_product, determinant_ratio

SECTIONS = 64
ROUNDS = 10
LOG_SPAN = 120  # a secular root lies at least exp(-LOG_SPAN) of the way between its poles
LEAST_COUPLING = 1e-20


class Edges(NamedTuple):
    """Edge lists of one length. A shorter list is padded with (0, 0)."""

    i: Tensor
    j: Tensor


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

    In A's eigenbasis Q is Λ - z zᵀ, whose top two eigenvalues lie just above λ2 and λ3.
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
    backend: Backend, precision: str, edges: Edges, system: Eigensystem, y: Tensor
) -> Tensor:
    """`toggle_sums` at one y, by [graph][toggle, cavity][absent, edge][inside, outside].

    G = V (iy - Λ)⁻¹ Vᵀ takes two real products. As on the CPU, every pair is first treated as
    absent, and the edges are then moved over.
    """
    xp, (values, vectors, squares) = backend.xp, system
    count, half = len(values), values.shape[1] // 2

    def rebuild(diagonal: Tensor) -> Tensor:
        scaled = vectors * backend.cast(diagonal, precision)[:, None, :]
        return _wide(backend, scaled @ vectors.mT)

    def log_size(z: Tensor) -> Tensor:
        return xp.log(z.real**2 + z.imag**2) / 2

    poles = 1 / ((1j * y - values) * squares)
    g = rebuild(poles.real) + 1j * rebuild(poles.imag)
    diagonal = xp.linalg.diagonal(g)
    u = g[..., :half].sum(axis=2) - g[..., half:].sum(axis=2)

    added = log_size(determinant_ratio(g, diagonal[:, :, None], diagonal[:, None, :], 1.0))
    blocks = added.reshape(count, 2, half, 2, half).sum(axis=(2, 4))
    inside = (blocks[:, 0, 0] + blocks[:, 1, 1] - xp.linalg.diagonal(added).sum(axis=1)) / 2
    all_toggles = xp.stack([inside, blocks[:, 1, 0]], axis=1)
    one, two = u[:, :half].sum(axis=1), u[:, half:].sum(axis=1)
    all_cavities = xp.stack([(one**2 + two**2 - (u**2).sum(axis=1)) / 2, one * two], axis=1).real

    graph, (i, j) = _graph_index(backend, edges), edges
    across = (i < half) != (j < half)
    sides = _wide(backend, xp.stack([~across & (i != j), across], axis=2))
    entries = g[graph, i, j], diagonal[graph, i], diagonal[graph, j]

    def over_edges(terms: Tensor) -> Tensor:
        return (terms[..., None] * sides).sum(axis=1)

    sums = [
        all_toggles - over_edges(added[graph, i, j]),
        -over_edges(log_size(determinant_ratio(*entries, -1.0))),
        all_cavities - over_edges((u[graph, i] * u[graph, j]).real),
        over_edges(cavity_product(*entries, u[graph, i], u[graph, j])),
    ]
    return xp.stack(sums, axis=1).reshape(count, 2, 2, 2)
