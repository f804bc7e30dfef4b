"""JAX's primitives."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from compute.solvers.device import driver
from compute.solvers.device.backend import Backend, Tensor
from ingest.graph import Array


class JaxBackend(Backend):
    name = "jax"
    xp = jnp
    device = None  # its default

    def __init__(self) -> None:
        # Or JAX would claim three quarters of the GPU before it is needed.
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        self._device = jax.devices()[0]
        self.gpu = self._device.device_kind if self._device.platform == "gpu" else None

    @contextmanager
    def exact(self) -> Iterator[None]:
        with jax.enable_x64(True), jax.default_matmul_precision("highest"):
            yield

    def put(self, array: Array) -> Tensor:
        return jnp.asarray(array)

    def get(self, tensor: Tensor) -> Array:
        return np.asarray(tensor)

    def cast(self, tensor: Tensor, precision: Any) -> Tensor:
        return tensor.astype(precision)

    def scatter(self, shape: tuple[int, ...], index: tuple[Tensor, ...], values: Tensor) -> Tensor:
        return jnp.zeros(shape, values.dtype).at[index].add(values)

    def with_rows(self, tensor: Tensor, start: int, rows: Tensor) -> Tensor:
        return jax.lax.dynamic_update_slice_in_dim(tensor, rows, start, axis=1)

    def repeat[State](self, count: int, step: Callable[[int, State], State], state: State) -> State:
        return jax.lax.fori_loop(0, count, step, state)

    def compiled(self, function: Callable[..., Any], constants: int) -> Callable[..., Any]:
        return _jit(function, constants)

    def free_gpu_bytes(self) -> int:
        """JAX's limit is a share of the whole GPU, whoever else is using it."""
        stats = self._device.memory_stats() or {}  # its simplest allocator keeps none
        used = stats.get("bytes_in_use", 0)
        own = stats.get("pool_bytes", used) - used
        return int(min(driver.free_bytes() + own, stats.get("bytes_limit", math.inf) - used))


@cache
def _jit(function: Callable[..., Any], constants: int) -> Callable[..., Any]:
    return jax.jit(function, static_argnums=tuple(range(constants)))
