"""PyTorch's primitives."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map

from compute.solvers.device.backend import Backend, Tensor
from ingest.graph import Array


class TorchBackend(Backend):
    name = "torch"
    xp = torch

    def __init__(self) -> None:
        # Apple's GPUs are passed over, because they have no float64.
        self.gpu = torch.cuda.get_device_name() if torch.cuda.is_available() else None
        self.device = torch.device("cuda" if self.gpu else "cpu")
        self._recordings: dict[Callable[..., Any], _Recording] = {}

    @contextmanager
    def exact(self) -> Iterator[None]:
        torch.set_float32_matmul_precision("highest")
        with torch.inference_mode():
            yield

    def put(self, array: Array) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def get(self, tensor: Tensor) -> Array:
        return tensor.cpu().numpy()

    def cast(self, tensor: Tensor, precision: Any) -> Tensor:
        return tensor.to(getattr(torch, precision) if isinstance(precision, str) else precision)

    def scatter(self, shape: tuple[int, ...], index: tuple[Tensor, ...], values: Tensor) -> Tensor:
        return values.new_zeros(shape).index_put_(index, values, accumulate=True)

    def with_rows(self, tensor: Tensor, start: int, rows: Tensor) -> Tensor:
        tensor[:, start : start + rows.shape[1]] = rows
        return tensor

    def repeat[State](self, count: int, step: Callable[[int, State], State], state: State) -> State:
        for at in range(count):
            state = step(at, state)
        return state

    def looping(self, function: Callable[..., Any]) -> Callable[..., Any]:
        if not self.gpu:
            return function
        return self._recordings.setdefault(function, _Recording(function))

    def compiled(self, function: Callable[..., Any], constants: int) -> Callable[..., Any]:
        return function  # torch.compile needs a C compiler, and has no complex kernels

    def free_gpu_bytes(self) -> int:
        cached = torch.cuda.memory_reserved() - torch.cuda.memory_allocated()
        return torch.cuda.mem_get_info()[0] + cached


class _Recording:
    """A function's kernels as one CUDA graph, which runs with no Python between them.

    A graph holds on to its memory, so only that of the latest shapes is kept.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._shapes: Any = None

    def __call__(self, backend: Backend, *given: Any) -> Any:
        if (shapes := [(each.shape, each.dtype) for each in tree_leaves(given)]) != self._shapes:
            self._shapes = self._outputs = None
            torch.cuda.current_blas_handle()  # a thread cannot make its own while it records
            self._graph, self._inputs = torch.cuda.CUDAGraph(), tree_map(torch.clone, given)
            with torch.cuda.graph(self._graph, capture_error_mode="thread_local"):
                self._outputs = self._function(backend, *self._inputs)
            self._shapes = shapes
        tree_map(torch.Tensor.copy_, self._inputs, given)
        self._graph.replay()
        return tree_map(torch.clone, self._outputs)
