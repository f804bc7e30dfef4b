"""Candidate ways to a batch's energies and resolvents on a device, for `gpu.py` to time."""

from collections.abc import Callable

import numpy as np

from compute.solvers.device import algebra
from compute.solvers.device.backend import Backend, Tensor

POLAR_STEPS = 20


def values_only(backend: Backend, a: Tensor) -> Tensor:
    return abs(backend.cast(backend.xp.linalg.eigvalsh(a), "float64")).sum(axis=1)


def with_vectors(backend: Backend, a: Tensor) -> Tensor:
    """What the toolkit uses."""
    return abs(algebra.eigensystem(backend, a).values).sum(axis=1)


def polar(backend: Backend, a: Tensor) -> Tensor:
    """tr A·sign(A) by matrix products alone. It gives no histogram, so it could only assist."""
    x = a / backend.xp.amax(a.sum(axis=2), axis=1)[:, None, None]
    for step in range(POLAR_STEPS):
        # Newton-Schulz, stretched at first so that small eigenvalues grow faster.
        stretch = 1.65 if step < POLAR_STEPS - 8 else 1.0
        x = 1.5 * stretch * x - 0.5 * stretch**3 * (x @ x @ x)
    x = backend.cast(x, "float64")
    return ((1.5 * x - 0.5 * (x @ x @ x)) * a).sum(axis=(1, 2))


def cholesky(backend: Backend, a: Tensor) -> Tensor:
    """The factorisation alone of A² + 1: a floor on the cost of a resolvent node by that route."""
    unit = backend.put(np.eye(a.shape[1], dtype="float32"))
    return backend.xp.linalg.cholesky(a @ a + unit).sum(axis=(1, 2))


ENERGY_SOLVERS: dict[str, tuple[Callable[[Backend, Tensor], Tensor], str]] = {
    "eigvalsh float64": (values_only, "float64"),
    "eigvalsh float32": (values_only, "float32"),
    "eigh float32 + Rayleigh": (with_vectors, "float32"),
    "polar float32": (polar, "float32"),
}
