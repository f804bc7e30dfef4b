"""A hash that changes when a function might give another result.

It covers the compiled code, which unlike a source file is what will really run, and everything of
the user's that the code reaches: defaults, closures, constants, helpers and classes. Installed
libraries count by name alone. Comments, docstrings and line numbers do not count.
"""

import dis
import functools
import hashlib
import inspect
import pickle
import site
import sys
import sysconfig
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

_TOOLKIT = ("ingest", "compute", "store", "queries", "reports")
_LIBRARIES = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())


def _is_users(module: ModuleType | None) -> bool:
    if module is None or module.__name__ == "__main__":
        return True
    file = getattr(module, "__file__", None)
    if file is None or module.__name__.partition(".")[0] in _TOOLKIT:
        return False
    return not any(Path(file).is_relative_to(folder) for folder in _LIBRARIES)


class Fingerprint:
    def __init__(self, function: Any) -> None:
        self.modules: set[ModuleType] = set()  # the user's own that were met
        self._hash = hashlib.sha256()
        self._seen: dict[int, Any] = {}
        # The function itself is read even if it is installed, since its package may change.
        self._root = inspect.unwrap(getattr(function, "func", function))
        self._add(function, ())
        self.code = self._hash.hexdigest()[:12]

    def _note(self, *parts: object) -> None:
        self._hash.update(repr(parts).encode())

    def _add(self, value: Any, names: tuple[str, ...]) -> None:
        """`names` are those that the code in hand mentions, and so may look up in a module."""
        if value is None or isinstance(value, bool | int | float | complex | str | bytes):
            self._note(value)
        elif isinstance(value, ModuleType):
            self._add_module(value, names)
        elif isinstance(value, set | frozenset):
            self._note("set", sorted(Fingerprint(each).code for each in value))
        elif id(value) in self._seen and not isinstance(value, tuple):
            self._note("again", list(self._seen).index(id(value)))
        elif isinstance(value, tuple | list | dict):
            if not isinstance(value, tuple):
                self._seen[id(value)] = value
            self._note(type(value).__name__, len(value))
            for each in value.items() if isinstance(value, dict) else value:
                self._add(each, names)
        else:
            self._seen[id(value)] = value
            self._add_object(value, names)

    def _add_module(self, module: ModuleType, names: tuple[str, ...]) -> None:
        if not _is_users(module):
            self._note(module.__name__)
            return
        self.modules.add(module)
        for name in names:
            if name in vars(module):
                self._add(vars(module)[name], tuple(other for other in names if other != name))

    def _add_object(self, value: Any, names: tuple[str, ...]) -> None:
        if isinstance(value, FunctionType | type):
            module = sys.modules.get(value.__module__)
            if _is_users(module) and module is not None:
                self.modules.add(module)
            if not (_is_users(module) or value is self._root):
                self._note(value.__module__, value.__qualname__)
            elif isinstance(value, FunctionType):
                self._add_function(value)
            else:
                own = {k: v for k, v in vars(value).items() if callable(v) or k[:1] != "_"}
                self._add((value.__bases__, own), names)
        elif isinstance(value, functools.partial):
            self._add((value.func, value.args, value.keywords), names)
        elif isinstance(value, MethodType):
            self._add((value.__func__, value.__self__), names)
        elif isinstance(value, property):
            self._add(value.fget, names)
        elif hasattr(value, "__wrapped__"):  # Numba's functions, cached ones, static methods
            self._add(value.__wrapped__, names)
        elif _is_users(sys.modules.get(type(value).__module__)):
            self._add((type(value), value.__getstate__()), names)
        else:
            self._hash.update(pickle.dumps(value, protocol=5))

    def _add_function(self, function: FunctionType) -> None:
        names = self._add_code(function.__code__)
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        self._add((function.__defaults__, function.__kwdefaults__, cells), names)
        for name in _globals_read(function.__code__):
            self._add(function.__globals__.get(name), names)

    def _add_code(self, code: CodeType) -> tuple[str, ...]:
        self._note(code.co_varnames)
        names = code.co_names
        for step in dis.get_instructions(code):
            if isinstance(step.argval, CodeType):
                names += self._add_code(step.argval)
            elif step.opname != "NOP":
                self._add((step.opname, step.argval), ())
        return tuple(dict.fromkeys(names))


def _globals_read(code: CodeType) -> list[str]:
    steps = dis.get_instructions(code)
    own = [step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return [*dict.fromkeys([*own, *(name for each in inner for name in _globals_read(each))])]
