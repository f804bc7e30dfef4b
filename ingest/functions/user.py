"""A user's function: found by name, known by its code, and carried whole to the workers."""

import inspect
import pickle
import re
import sys
import traceback
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from importlib import import_module, invalidate_caches
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

import cloudpickle

from ingest.functions.fingerprint import STATEMENTS, TOOLKIT, Fingerprint, is_users
from store.errors import InputError, UserError

Given = Callable[..., Any] | str  # a function, or "module:function"

_NAMED = re.compile(r"(?P<folder>.*/)?(?P<module>\w[\w.-]*?)(\.py)?:(?P<name>\w+)")

# The functions that this process has been handed, by code. A store's text never adds to them.
KNOWN: dict[str, UserFunction] = {}


@dataclass(frozen=True)
class UserFunction:
    name: str
    code: str  # a hash of all that the function's result depends on
    parameters: tuple[str, ...] = field(compare=False)
    payload: bytes = field(compare=False, repr=False)
    stated: dict[str, Any] = field(compare=False)  # a model's axis and baseline, if it has them

    @classmethod
    def of(
        cls, given: Given, name: str | None = None, folders: Iterable[Path] = ()
    ) -> UserFunction:
        """`folders`, and then the current one, are searched for a module."""
        function = _imported(given, folders) if isinstance(given, str) else given
        if not callable(function):
            raise InputError(
                f'{given!r} is not a function. Pass one, or name it "module:function".'
            )
        name = name or getattr(getattr(function, "func", function), "__name__", None)
        name = name or type(function).__name__  # of an object that can be called
        if not re.fullmatch(r"\w+", name):
            raise InputError(
                f"{name!r} cannot name a function's results. "
                "Define it with def, under a name of letters, digits and underscores."
            )
        try:
            fingerprint = Fingerprint(function)
            payload = _pickled(function, fingerprint)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise InputError(
                f"{name} cannot be sent to the workers: {error}. "
                "Open files, locks and connections inside it, not beside it."
            ) from None
        parameters = tuple(inspect.signature(function).parameters)
        stated = {key: getattr(function, key) for key in STATEMENTS if hasattr(function, key)}
        found = cls(name, fingerprint.code, parameters, payload, stated)
        KNOWN[found.code] = found
        return found

    @property
    def signature(self) -> inspect.Signature:
        return inspect.signature(_loaded(self.payload))

    @property
    def bound(self) -> Collection[str]:
        """The parameters that a `functools.partial` has set."""
        return getattr(_loaded(self.payload), "keywords", ())

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        try:
            return _loaded(self.payload)(*arguments, **keywords)
        except (Exception, SystemExit) as error:
            raise UserError(f"{self.name} failed.\n{_traceback(error)}") from None


@lru_cache(maxsize=16)
def _loaded(payload: bytes) -> Callable[..., Any]:
    return pickle.loads(payload)


def _pickled(function: Callable[..., Any], fingerprint: Fingerprint) -> bytes:
    """By value, so that a worker needs no copy of the user's files and cannot run a stale one."""
    modules = [module for module in fingerprint.modules if module.__name__ in sys.modules]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(function)
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def names_function(text: str) -> bool:
    """Whether it reads as mine:ring, package.module:ring or folder/mine.py:ring."""
    return ":" in text and not Path(text).is_file() and not text.lower().endswith(".toml")


def _imported(text: str, folders: Iterable[Path]) -> Any:
    if not (parts := _NAMED.fullmatch(text)):
        raise InputError(f"{text!r} names no function. Write module:function, as in mine:ring.")
    inner, module, name = Path(parts["folder"] or "").expanduser(), parts["module"], parts["name"]
    if module.partition(".")[0] in TOOLKIT:
        raise InputError(
            f"{module} is a name that the toolkit uses. Rename your file, as to mine.py."
        )
    path = sys.path[:]
    places = [str(folder / inner) for folder in (*folders, Path.cwd())]
    invalidate_caches()
    if spec := PathFinder.find_spec(module.partition(".")[0], places):
        _forget_namesake(spec)
    elif parts["folder"]:
        raise InputError(f"There is no file {inner / module}.py. Check the path.")
    sys.path[:0] = places
    # These folders are searched only now, so the user's lazy imports cannot wait.
    lazy_filter = sys.get_lazy_imports_filter()
    sys.set_lazy_imports_filter(lambda importer, *_: not is_users(sys.modules.get(importer)))
    try:
        found = import_module(module)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(f"{error.name}."):
            raise InputError(
                f"There is no module {module}. Put {inner / module.replace('.', '/')}.py beside "
                "the study file or in the current folder."
            ) from None
        raise InputError(f"{module} failed as it was imported.\n{_traceback(error)}") from None
    finally:
        sys.path[:] = path
        sys.set_lazy_imports_filter(lazy_filter)
    if not hasattr(found, name):
        raise InputError(f"The module {module} defines no {name}. Check the function's name.")
    return getattr(found, name)


def _forget_namesake(spec: ModuleSpec) -> None:
    """A module of this name from another folder would be taken for it, and so would its helpers."""
    loaded = getattr(sys.modules.get(spec.name), "__file__", None)
    if loaded and spec.origin and Path(loaded).resolve() != Path(spec.origin).resolve():
        for name, module in [*sys.modules.items()]:
            file = getattr(module, "__file__", None)
            beside = file and Path(file).is_relative_to(Path(loaded).parent)
            if beside and name != "__main__" and is_users(module):
                del sys.modules[name]


def _traceback(error: BaseException) -> str:
    """The user's own frames, without the one that called them."""
    frames = error.__traceback__ and error.__traceback__.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()
