"""The one way this project compiles a function with Numba, and keeps the machine code.

Numba's own cache notices a change only in a function's own file, and not in those of its callees.
It also keeps an index, which two processes that compile at once can corrupt. So here each compiled
signature is one file, written whole, whose name holds a hash of all the kernels' source.
"""

import hashlib
import pickle
import re
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
from llvmlite import ir
from numba.core import caching, cgutils, event, serialize
from numba.core.runtime import rtsys
from numba.extending import intrinsic, register_jitable

ROOT = Path(__file__).parent.parent
_DEFAULTS = {"error_model": "numpy", "nogil": True, "no_cfunc_wrapper": True}
_COMPILES = re.compile(rb"^(from ingest\.jit|from numba|import numba)", re.MULTILINE)


def jit[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]:
    """Compile on first use, and keep the machine code on disk where a folder is writable."""

    def decorate(function: Function) -> Function:
        compiled = numba.njit(**_DEFAULTS | options)(function)
        with suppress(RuntimeError):  # no folder is writable
            compiled._cache = _Cache(function)
        return cast(Function, compiled)

    return decorate


def inner[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]:
    """For a function that only kernels call. It needs no wrapper, and so compiles sooner."""
    return cast(Callable[[Function], Function], register_jitable(**_DEFAULTS | options))


@intrinsic
def prefetch(_: Any, array: Any, i: Any) -> Any:
    """Start to bring array[i] into the cache, and go on."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        options = [cgutils.int32_t(each) for each in (1, 3, 1)]  # to write, to keep, and of data
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(each.type for each in options)])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *options])

    return numba.void(array, numba.intp), emit


@contextmanager
def stopwatch() -> Iterator[Callable[[], float]]:
    """Afterwards, its function gives the seconds taken, less any spent compiling or loading."""
    compiling: list[float] = []
    with event.install_timer("numba:compiler_lock", compiling.append):
        start = time.perf_counter()
        yield lambda: end - start - sum(compiling)
        end = time.perf_counter()


@cache
def _source_hash() -> str:
    paths = sorted(path for name in ("ingest", "compute") for path in (ROOT / name).rglob("*.py"))
    sources = filter(_COMPILES.search, map(Path.read_bytes, paths))
    return _hash(numba.__version__.encode() + b"".join(sources))


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


class _Files:
    """In place of Numba's index and numbered files."""

    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name, self._release = folder, name, _source_hash()

    def _path(self, key: Any) -> Path:
        return self._folder / f"{self._name}.{self._release}.{_hash(repr(key).encode())}.kernel"

    def load(self, key: Any) -> Any:
        with suppress(OSError, EOFError, pickle.UnpicklingError):  # it is then compiled again
            return pickle.loads(self._path(key).read_bytes())

    def save(self, key: Any, code: Any) -> None:
        partial = self._folder / f"{uuid.uuid4().hex}.tmp"
        with suppress(OSError):
            partial.write_bytes(serialize.dumps(code))
            partial.replace(self._path(key))
            for old in self._folder.glob("*.kernel"):
                if self._release not in old.name:
                    old.unlink()
        partial.unlink(missing_ok=True)


class _Cache(caching.FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _Files(Path(self.cache_path), self._impl.filename_base)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first load all of its compiler, which machine code does not need."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)
