"""PyTorch's primitives."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch

from compute.solvers.device.backend import Backend, Tensor
from compute.solvers.kernels.band import Array


class TorchBackend(Backend):
    name = "torch"
    xp = torch

    def __init__(self) -> None:
        # Apple's GPUs are passed over, because they have no float64.
        self.gpu = torch.cuda.get_device_name() if torch.cuda.is_available() else None
        self._device = torch.device("cuda" if self.gpu else "cpu")

    @contextmanager
    def exact(self) -> Iterator[None]:
        torch.set_float32_matmul_precision("highest")
        with torch.inference_mode():
            yield

    def put(self, array: Array) -> Tensor:
        return torch.as_tensor(array, device=self._device)

    def get(self, tensor: Tensor) -> Array:
        return tensor.cpu().numpy()

    def cast(self, tensor: Tensor, precision: str) -> Tensor:
        return tensor.to(getattr(torch, precision))

    def scatter(self, shape: tuple[int, ...], index: tuple[Tensor, ...], values: Tensor) -> Tensor:
        return values.new_zeros(shape).index_put_(index, values, accumulate=True)

    def compiled(self, function: Callable[..., Any], constants: int) -> Callable[..., Any]:
        return function  # torch.compile needs a C compiler, and has no complex kernels

    def free_gpu_bytes(self) -> int:
        cached = torch.cuda.memory_reserved() - torch.cuda.memory_allocated()
        return torch.cuda.mem_get_info()[0] + cached
