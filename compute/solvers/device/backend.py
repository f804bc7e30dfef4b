"""The primitives that an array library supplies. The mathematics is written once, on them."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, ClassVar

import numpy as np

from ingest.graph import Array
from store.errors import InputError

Tensor = Any  # an array on the device

LIBRARIES = {"jax": "JaxBackend", "torch": "TorchBackend"}


class Backend(ABC):
    """One library on the first device that it sees."""

    name: ClassVar[str]
    xp: Any  # the NumPy-like namespace
    device: Any  # as `xp` is told it
    gpu: str | None  # its name, or None on the CPU device

    @abstractmethod
    def exact(self) -> AbstractContextManager[Any]:
        """While this is held, float64 is not narrowed and float32 products are not TF32."""

    @abstractmethod
    def put(self, array: Array) -> Tensor: ...

    @abstractmethod
    def get(self, tensor: Tensor) -> Array:
        """Wait for a result, and copy it to the host."""

    @abstractmethod
    def cast(self, tensor: Tensor, precision: Any) -> Tensor:
        """To a type of the library's, or to one by its name."""

    @abstractmethod
    def scatter(self, shape: tuple[int, ...], index: tuple[Tensor, ...], values: Tensor) -> Tensor:
        """Zeros, with `values` added at `index`."""

    @abstractmethod
    def with_rows(self, tensor: Tensor, start: int, rows: Tensor) -> Tensor:
        """With `rows` in place from `start` on the second axis. The old tensor is used up."""

    @abstractmethod
    def repeat[State](
        self, count: int, step: Callable[[int, State], State], state: State
    ) -> State: ...

    @abstractmethod
    def compiled(self, function: Callable[..., Any], constants: int) -> Callable[..., Any]:
        """The function made fast. Its first arguments are constants, and the rest tensors."""

    def looping(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Like `compiled`, for thousands of small steps. Its one constant is the back end."""
        return self.compiled(function, 1)

    def padded(self, graphs: int, most: int) -> int:
        """The batch size to use. Each is compiled, which costs a GPU more than a full batch."""
        return most if self.gpu else min(1 << (graphs - 1).bit_length(), most)

    @abstractmethod
    def free_gpu_bytes(self) -> int: ...

    def failure(self, error: Exception) -> type[Exception] | None:
        """MemoryError or LinAlgError, if the library's error means one of those."""
        text = str(error).lower()
        if any(sign in text for sign in ("out of memory", "resource_exhausted", "alloc_failed")):
            return MemoryError
        is_solvers = "cusolver" in text or "LinAlgError" in type(error).__name__
        return np.linalg.LinAlgError if is_solvers else None


def _try_solver(backend: Backend) -> None:
    """cuSOLVER can fail where a matrix product works."""
    halves, linalg = np.random.default_rng(0).standard_normal((2, 64, 256)), backend.xp.linalg
    exact = np.linalg.inv(np.linalg.cholesky(matrices := halves @ halves.mT))
    for precision in ("float32", "float64"):
        found = linalg.inv(linalg.cholesky(backend.put(matrices.astype(precision))))
        if not np.allclose(backend.get(found), exact, atol=1e-5):
            raise np.linalg.LinAlgError(f"its {precision} factorisations are wrong")


def installed(name: str) -> bool:
    return find_spec(name) is not None


def require_installed(name: str) -> None:
    if not installed(name):
        raise InputError(
            f"The {name} back end is not installed. In the toolkit's folder, run "
            f"pip install '.[{name}]', or use --backend cpu."
        )


@cache
def load(name: str) -> Backend:
    require_installed(name)
    fine, unit = np.full((256, 256), 1 + 2**-20, np.float32), np.eye(256, dtype=np.float32)
    try:
        module = import_module(f"{__package__}.on_{name}")
        backend: Backend = getattr(module, LIBRARIES[name])()
        with backend.exact():
            product = backend.get(backend.put(fine) @ backend.put(unit))
            _try_solver(backend)
    except Exception as error:  # a mismatched driver or library fails in many ways
        raise InputError(
            f"{name} could not start its device: {error!r}. "
            "Install a build that suits your driver, or use --backend cpu."
        ) from None
    # An environment variable can force TF32 whatever the library is told.
    if (product != fine).any():
        raise InputError(
            f"{name} rounds float32 products to fewer bits here, which would bias the results. "
            "Unset NVIDIA_TF32_OVERRIDE and TORCH_ALLOW_TF32_CUBLAS_OVERRIDE."
        )
    return backend
