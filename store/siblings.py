"""Make the toolkit's imports of its own packages find them, whatever the user's folder holds.

Their names are common words, and a `store.py` beside the user's script would come first. So each
package runs this file by its path, with its own name as `package`, before it imports another.
"""

import sys
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
NEEDS = {
    "ingest": ("store",),
    "queries": ("store",),
    "compute": ("store", "ingest", "queries"),
    "reports": ("store", "queries"),
    "detectability": ("store", "ingest", "queries", "compute", "reports"),
}


def secure(name: str) -> None:
    ours = ROOT / name / "__init__.py"
    if (module := sys.modules.get(name)) is not None:
        found = getattr(module, "__file__", None) or str(getattr(module, "__path__", module))
        if Path(found).resolve() != ours:
            raise ImportError(_clash(name, found), name=name)
    elif not (spec := find_spec(name)) or Path(spec.origin or "").resolve() != ours:
        _load(name, ours, spec.origin if spec else None)


def _load(name: str, ours: Path, hidden: str | None) -> None:
    spec = spec_from_file_location(name, ours)
    assert spec is not None
    assert spec.loader is not None
    spec.loader.exec_module(module := sys.modules.setdefault(name, module_from_spec(spec)))
    if hidden:
        _explain_missing_names(module, hidden)


def _explain_missing_names(module: ModuleType, hidden: str) -> None:
    """For a user who goes on to import their own module of this name, and gets ours."""
    own = vars(module).get("__getattr__", lambda name: object.__getattribute__(module, name))

    def find(name: str) -> Any:
        try:
            return own(name)
        except AttributeError:
            raise AttributeError(f"No {name!r} here. {_clash(module.__name__, hidden)}") from None

    vars(module)["__getattr__"] = find


def _clash(name: str, path: str) -> str:
    return (
        f"{path} has the name of spectral-detectability's own package `{name}`, and one program "
        f"cannot import both. Rename yours, say to my_{name}."
    )


for needed in NEEDS.get(globals().get("package", ""), ()):
    secure(needed)
