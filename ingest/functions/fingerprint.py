"""A hash that changes when a function might give another result.

It covers the function's definition, and everything of the user's that it reaches: defaults,
closures, constants, helpers and classes. Installed libraries count by name alone.
"""

import hashlib
import inspect
import pickle
import re
import site
import sys
import sysconfig
from collections.abc import Iterable
from functools import cached_property, partial
from importlib.machinery import PathFinder
from pathlib import Path
from types import FunctionType, LazyImportType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from ingest.functions.definitions import definition, steps
from store.errors import InputError

DIGITS = 16
STATEMENTS = ("axis", "baseline")  # attributes of a model's function, which change no graph

_UNSEEN = re.compile(r"__\w+__|_abc_impl|_\w+_map_")  # what Python itself adds to a class
_GENERATED = ("__replace__", "__annotate__", "__annotate_func__")
_REFLECTION = {"getattr", "vars", "__dict__", "attrgetter", "getmembers", "eval"}
TOOLKIT = ("ingest", "compute", "store", "queries", "reports")
_LIBRARIES = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())


def is_users(module: Any) -> bool:
    if module is None or module.__name__ == "__main__":
        return True
    top = module.__name__.partition(".")[0]
    if top in TOOLKIT or top in sys.builtin_module_names:
        return False
    folders = vars(module).get("__path__", [])  # a package with no __init__.py has no file
    if place := getattr(module, "__file__", None) or next(iter(folders), ""):
        return not any(Path(place).is_relative_to(folder) for folder in _LIBRARIES)
    return top not in sys.modules  # it was made by hand


def _only_wraps(value: Any) -> bool:
    """As Numba's functions, cached ones and static methods do. Others may hold settings too."""
    own = isinstance(value, partial) or is_users(sys.modules.get(type(value).__module__))
    return hasattr(value, "__wrapped__") and not own


def _is_global_generator(value: Any) -> bool:
    """SciPy's frozen distributions hold NumPy's, whose state differs in every process."""
    modules = filter(None, map(sys.modules.get, ("random", "numpy.random")))
    return any(value is module.random.__self__ for module in modules)


def _resolve(namespace: dict[str, Any], names: Iterable[str]) -> None:
    """A lazy import can be neither hashed nor carried to a worker until it has been made."""
    for name in names:
        if isinstance(namespace.get(name), LazyImportType):
            namespace[name] = namespace[name].resolve()


class Fingerprint:
    def __init__(self, function: Any) -> None:
        self.modules: set[ModuleType] = set()  # the user's own that were met
        self._hash = hashlib.sha256()
        self._seen: dict[int, Any] = {}
        self._held: list[ModuleType] = []  # those that the code has in hand, as values
        self._attributes: set[str] = set()  # all that the code looks up on anything
        self._reflects = False
        # The function itself is read even if it is installed, since its package may change.
        self._root = inspect.unwrap(getattr(function, "func", function))
        self._add(function)
        self._add_members()
        self.code = self._hash.hexdigest()[:DIGITS]

    def _note(self, *parts: object) -> None:
        self._hash.update(repr(parts).encode())

    def _add(self, value: Any) -> None:
        if value is None or isinstance(value, bool | int | float | complex | str | bytes):
            self._note(value)
        elif isinstance(value, set | frozenset):
            self._note("set")
            self._add(sorted(value, key=lambda each: Fingerprint(each).code))
        elif id(value) in self._seen and not isinstance(value, tuple):
            self._note("again", list(self._seen).index(id(value)))
        elif isinstance(value, tuple | list | dict):
            if not isinstance(value, tuple):
                self._seen[id(value)] = value
            self._note(type(value).__name__, len(value))
            for each in value.items() if isinstance(value, dict) else value:
                self._add(each)
        else:
            self._seen[id(value)] = value
            self._add_object(value)

    def _add_members(self) -> None:
        """A module can be passed anywhere, so each name that any of the code looks up counts."""
        done: set[tuple[int, str]] = set()
        while waiting := [
            (at, name)
            for at, module in enumerate(self._held)
            for name in sorted(vars(module))
            if (name in self._attributes or self._reflects) and not _UNSEEN.fullmatch(name)
            if (at, name) not in done
        ]:
            done.update(waiting)
            for at, name in waiting:
                self._add((at, name, vars(self._held[at])[name]))

    def _add_object(self, value: Any) -> None:
        if isinstance(value, FunctionType):
            self._add_function(value)
        elif isinstance(value, ModuleType):
            if is_users(value):
                self.modules.add(value)
                self._held.append(value)
                _resolve(vars(value), [*vars(value)])
            else:
                self._note(value.__name__)
        elif isinstance(value, type):
            self._add_class(value)
        elif isinstance(value, MethodType):
            self._add((value.__func__, value.__self__))
        elif isinstance(value, property):
            self._add((value.fget, value.fset))
        elif isinstance(value, cached_property):
            self._add(value.func)
        elif _only_wraps(value):
            self._add(value.__wrapped__)
        else:
            self._add_pickle(value)

    def _add_class(self, value: type) -> None:
        if not self._meets(value.__module__):
            self._note(value.__module__, value.__qualname__)
            return

        def written(name: str, member: Any) -> bool:
            """Methods that a dataclass makes for itself differ from one Python to the next."""
            code = getattr(inspect.unwrap(member), "__code__", None) if callable(member) else None
            made = code is None or "__create_fn__" in code.co_qualname or name in _GENERATED
            return not (made and _UNSEEN.fullmatch(name))

        own = {name: member for name, member in vars(value).items() if written(name, member)}
        fields = getattr(value, "__dataclass_fields__", {}).values()
        factories = [(f.name, callable(f.default_factory) and f.default_factory) for f in fields]
        self._add((value.__bases__, sorted(own.items()), factories))

    def _add_pickle(self, value: Any) -> None:
        """Any other object. The code that it holds would be pickled by name alone, so is added."""

        def visit(part: Any) -> bool | None:
            if isinstance(part, FunctionType | type | ModuleType | set | frozenset):
                self._add(part)
                return True
            return True if _is_global_generator(part) else None

        pickler = type("Visitor", (pickle.Pickler,), {"persistent_id": staticmethod(visit)})
        pickler(SimpleNamespace(write=self._hash.update), protocol=4).dump(value)

    def _meets(self, name: str | None) -> bool:
        """Whether this module is the user's, and if so note that it must travel."""
        if (users := is_users(module := sys.modules.get(name or ""))) and module is not None:
            self.modules.add(module)
        return users

    def _add_function(self, function: FunctionType) -> None:
        home = function.__globals__.get("__name__")
        users = bool(home) and self._meets(home)
        if not (users or function is self._root):
            # A library's function, or its wrapper around some of the user's.
            self._note(function.__module__, function.__qualname__)
            registry = dict(getattr(function, "registry", {}))
            self._add((getattr(function, "__wrapped__", None), registry))
            return
        self._note(definition(function))

        def named(*kinds: str) -> set[str]:
            return {step.argval for step in steps(function.__code__) if step.opname in kinds}

        read = named("LOAD_GLOBAL", "LOAD_NAME")
        self._attributes |= named("LOAD_ATTR", "LOAD_METHOD")
        self._reflects |= not _REFLECTION.isdisjoint(read | self._attributes)
        for name in named("IMPORT_NAME") if users else ():
            _require_library(name, function)
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        own = {
            name: value
            for name, value in vars(function).items()
            if name not in STATEMENTS or name in self._attributes
        }
        self._add((function.__defaults__, function.__kwdefaults__, cells, own))
        _resolve(function.__globals__, read)
        self._add([function.__globals__.get(name) for name in sorted(read)])


def _require_library(name: str, function: FunctionType) -> None:
    """A module that is imported only as the function runs can be neither hashed nor carried."""
    top, beside = name.partition(".")[0], str(Path(function.__code__.co_filename).parent)
    spec = top and PathFinder.find_spec(top, [beside, str(Path.cwd()), *sys.path])
    if not top or (
        spec and spec.origin and is_users(SimpleNamespace(__name__=top, __file__=spec.origin))
    ):
        raise InputError(
            f"{function.__name__} imports your module {name or '.'} as it runs, so a change there "
            "would go unnoticed. Move that import to the top of the file."
        )
