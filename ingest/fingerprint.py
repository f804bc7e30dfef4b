"""A hash that changes when a function might give another result.

It covers the compiled code, which unlike a source file is what will really run, and everything of
the user's that the code reaches: defaults, closures, constants, helpers and classes. Installed
libraries count by name alone. Comments, docstrings and line numbers do not count.
"""

import dis
import hashlib
import inspect
import pickle
import re
import site
import sys
import sysconfig
from importlib.machinery import PathFinder
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from store.errors import InputError

_UNSEEN = re.compile(r"__\w+__|_abc_impl|_\w+_map_")  # what Python itself adds to a class
_TOOLKIT = ("ingest", "compute", "store", "queries", "reports")
_LIBRARIES = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())


def _is_users(module: Any) -> bool:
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
        if isinstance(value, FunctionType):
            self._add_function(value)
        elif isinstance(value, type):
            if self._meets(value.__module__):
                own = {
                    k: v for k, v in vars(value).items() if callable(v) or not _UNSEEN.fullmatch(k)
                }
                self._add((value.__bases__, own), names)
            else:
                self._note(value.__module__, value.__qualname__)
        elif isinstance(value, MethodType):
            self._add((value.__func__, value.__self__), names)
        elif isinstance(value, property):
            self._add((value.fget, value.fset), names)
        elif hasattr(value, "__wrapped__"):  # Numba's functions, cached ones, static methods
            self._add(value.__wrapped__, names)
        else:
            self._add_pickle(value, names)

    def _add_pickle(self, value: Any, names: tuple[str, ...]) -> None:
        """Any other object. The code that it holds would be pickled by name alone, so is added."""

        def visit(part: Any) -> bool | None:
            if isinstance(part, FunctionType | type | ModuleType | set | frozenset):
                self._add(part, names)
                return True
            return None

        pickler = type("Visitor", (pickle.Pickler,), {"persistent_id": staticmethod(visit)})
        pickler(SimpleNamespace(write=self._hash.update), protocol=4).dump(value)

    def _meets(self, name: str | None) -> bool:
        """Whether this module is the user's, and if so note that it must travel."""
        if (users := _is_users(module := sys.modules.get(name or ""))) and module is not None:
            self.modules.add(module)
        return users

    def _add_function(self, function: FunctionType) -> None:
        home = function.__globals__.get("__name__")
        users = bool(home) and self._meets(home)
        if not (users or function is self._root):
            # A library's function, or its wrapper around some of the user's.
            self._note(function.__module__, function.__qualname__)
            inner = getattr(function, "__wrapped__", None), dict(getattr(function, "registry", {}))
            self._add(inner, ())
            return
        names = self._add_code(function.__code__)
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        self._add((function.__defaults__, function.__kwdefaults__, cells, vars(function)), names)
        for name, steps in _names_read(function.__code__).items():
            if "IMPORT_NAME" in steps and users:
                _require_library(name, function)
            if steps - {"IMPORT_NAME"}:
                self._add(function.__globals__.get(name), names)

    def _add_code(self, code: CodeType) -> tuple[str, ...]:
        self._note(code.co_varnames)
        names = code.co_names
        for step in dis.get_instructions(code):
            argument = code.co_consts[step.arg or 0] if step.opcode in dis.hasconst else step.argval
            if isinstance(argument, CodeType):
                names += self._add_code(argument)
            elif step.opname != "NOP":
                self._add((step.opname, argument), ())
        return tuple(dict.fromkeys(names))


def _names_read(code: CodeType) -> dict[str, set[str]]:
    """The globals that the code reads and the modules that it imports, with the steps that do."""
    found: dict[str, set[str]] = {}
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME", "IMPORT_NAME"):
            found.setdefault(step.argval, set()).add(step.opname)
        elif isinstance(step.argval, CodeType):
            for name, steps in _names_read(step.argval).items():
                found.setdefault(name, set()).update(steps)
    return found


def _require_library(name: str, function: FunctionType) -> None:
    """A module that is imported only as the function runs can be neither hashed nor carried."""
    top, beside = name.partition(".")[0], str(Path(function.__code__.co_filename).parent)
    spec = top and PathFinder.find_spec(top, [beside, str(Path.cwd()), *sys.path])
    if not top or (
        spec and spec.origin and _is_users(SimpleNamespace(__name__=top, __file__=spec.origin))
    ):
        raise InputError(
            f"{function.__name__} imports your module {name or '.'} as it runs, so a change there "
            "would go unnoticed. Move that import to the top of the file."
        )
