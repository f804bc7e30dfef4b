"""Reduce a batch of symmetric matrices to tridiagonal form, by Householder reflections.

This is LAPACK's `sytrd`, with each step taken for the whole batch at once. Within a panel of
columns the matrix is left as it is, and stands for A - Σ (v wᵀ + w vᵀ). A step then costs one pass
over the batch, and runs at the speed of the device's memory.

    Dongarra, Hammarling and Sorensen, Block reduction of matrices to condensed forms for eigenvalue
    computations, J. Comput. Appl. Math. 27 (1989).
"""

import math
from functools import partial
from typing import NamedTuple

from compute.solvers.device.backend import Backend, Tensor
from ingest.graph import Array

PANEL = 32
# The finished columns are cut off only between stages, since JAX compiles each shape anew.
MOST_STAGES, LEAST_STAGE = 8, 2 * PANEL
NEGLIGIBLE = 1e-30  # a column's squared length, below which float32 could not reflect it


class Stage(NamedTuple):
    """For each of its columns, T's entries and the reflection 1 - τ v vᵀ."""

    numbers: Tensor  # d, e and τ
    vectors: Tensor


def bordered_size(n: int) -> int:
    return PANEL * math.ceil((n + 1) / PANEL)


def tridiagonalize(backend: Backend, a: Tensor) -> list[Stage]:
    """The first row and column are not reflected, so they set the start, as a border."""
    size, stages = a.shape[1], []
    width = max(PANEL * math.ceil(size / PANEL / MOST_STAGES), LEAST_STAGE)
    while a.shape[1]:
        a, stage = _stage(backend, a, min(width, a.shape[1]))
        stages.append(stage)
    return stages


def entries(backend: Backend, stages: list[Stage], n: int) -> tuple[Array, Array]:
    """The diagonals and off-diagonals on the host, without the border."""
    numbers = backend.get(backend.xp.concatenate([each.numbers for each in stages], axis=1))
    return numbers[:, 1 : n + 1, 0].astype(float), numbers[:, 1:n, 1].astype(float)


def _stage(backend: Backend, a: Tensor, width: int) -> tuple[Tensor, Stage]:
    """Reduce the first columns, and give what is left of the matrices."""
    xp, (graphs, size, _) = backend.xp, a.shape
    index = xp.arange(size, device=backend.device)

    def zeros(*shape: int) -> Tensor:
        return xp.zeros((graphs, *shape), dtype=a.dtype, device=backend.device)

    def panel(at: int, state: tuple[Tensor, Stage]) -> tuple[Tensor, Stage]:
        a, stage = state

        def column(c: int, state: tuple[Tensor, Tensor, Stage]) -> tuple[Tensor, Tensor, Stage]:
            # x holds the rows v and w, and y the same in the other order, so the matrix is a - yᵀx.
            (x, y, stage), j = state, at * PANEL + c
            row = a[:, j][:, None] - y[:, :, j][:, None] @ x
            tail, head = row * (index > j), row[:, :, (j + 1) % size][..., None]
            e = -xp.copysign(xp.linalg.vector_norm(tail, axis=2, keepdims=True), head)
            v = tail - e * (index == j + 1)
            # τ comes from v as it was rounded, or the reflections would bias the scale.
            square = (backend.cast(v, "float64") ** 2).sum(axis=2, keepdims=True)
            tau = backend.cast(xp.where(square > NEGLIGIBLE, 2 / square, 0), a.dtype)
            w = tau * (v @ a - (v @ y.mT) @ x)
            w = w - tau / 2 * (w * v).sum(axis=2, keepdims=True) * v
            numbers = xp.concatenate([row[:, :, j][..., None], e, tau], axis=2)
            return (
                backend.with_rows(x, 2 * c, xp.concatenate([v, w], axis=1)),
                backend.with_rows(y, 2 * c, xp.concatenate([w, v], axis=1)),
                Stage(*map(backend.with_rows, stage, (j, j), (numbers, v), strict=True)),
            )

        x, y, stage = backend.repeat(
            PANEL, column, (zeros(2 * PANEL, size), zeros(2 * PANEL, size), stage)
        )
        return a - y.mT @ x, stage

    a, stage = backend.repeat(
        width // PANEL, panel, (a, Stage(zeros(width, 3), zeros(width, size)))
    )
    return a[:, width:, width:], stage


def restore(backend: Backend, stages: list[Stage], y: Tensor) -> Tensor:
    """An eigenvector of each T as an eigenvector of its matrix, both with the border."""

    def reflect(stage: Stage, step: int, z: Tensor) -> Tensor:
        j = stage.vectors.shape[1] - 1 - step
        tau, v = stage.numbers[:, j, 2:], stage.vectors[:, j]
        return z - tau * (v * z).sum(axis=1, keepdims=True) * v

    for stage in reversed(stages):
        width, size = stage.vectors.shape[1:]
        tail = backend.repeat(width, partial(reflect, stage), y[:, -size:])
        y = backend.xp.concatenate([y[:, :-size], tail], axis=1)
    return y
