"""The one way this project compiles a function with Numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def jit(**options: Any) -> Callable[[Function], Function]:
    """Compile on first use, and keep the machine code on disk where a folder is writable.

    Numba's cache does not notice when a callee in another file changes, so keep compiled
    functions that call each other in one file.
    """

    def decorate(function: Function) -> Function:
        settings = {"error_model": "numpy", "nogil": True, **options}
        try:
            return cast(Function, numba.njit(cache=True, **settings)(function))
        except RuntimeError:
            return cast(Function, numba.njit(**settings)(function))

    return decorate
