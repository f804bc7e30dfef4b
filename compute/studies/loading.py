"""Turn a command line, keywords or a TOML file into checked sweeps."""

import inspect
import os
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from compute.studies.points import Settings
from compute.studies.sweep import GOALS, Sweep, sweeps
from ingest.functions.user import names_function
from ingest.models import MODELS
from ingest.models.axes import AXES
from store.errors import InputError, unknown

STUDIES = Path(__file__).parent

Study = str | os.PathLike[str] | Callable[..., Any]


def load(study: Study, overrides: Settings) -> list[Sweep]:
    """The sweeps of a model's name or function, a bundled study's name or a TOML file."""
    # None leaves an option unset, but may be meant for a function's own parameter.
    own = inspect.signature(study).parameters if callable(study) else ()
    overrides = _spelt({key: x for key, x in overrides.items() if x is not None or key in own})
    if callable(study) or _is_model(study) or names_function(str(study)):
        return sweeps({**overrides, "model": study}, Path())
    path = _path(study)
    shared = _read(path)
    shared.pop("description", None)
    tables = shared.pop("sweep", [{}])
    if isinstance(tables, dict):
        tables = [tables]
    if not (isinstance(tables, list) and tables and all(isinstance(t, dict) for t in tables)):
        raise InputError(f"In {study}, start each sweep with a line [[sweep]].")
    layers = [(_spelt(shared), _spelt(table), overrides) for table in tables]
    return [sweep for each in layers for sweep in sweeps(_overlay(*each), path.parent)]


def _is_model(study: Study) -> bool:
    return isinstance(study, str) and study.lower() in MODELS


def _path(study: str | os.PathLike[str]) -> Path:
    bundled = {path.stem: path for path in sorted(STUDIES.glob("*.toml"))}
    path = bundled.get(str(study), Path(study).expanduser())
    if not path.is_file():
        if path.suffix:
            raise InputError(f"There is no study file {path}. Check the path.")
        raise unknown("study", str(study), bundled)
    return path


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'{path} is not valid TOML: {error}. Text and ranges need quotes: delta = "0:8:2".'
        ) from None


def _spelt(settings: Settings) -> dict[str, Any]:
    """Keys may be spelt as their options are: `target-se` for `target_se`."""
    return {key.replace("-", "_"): value for key, value in settings.items()}


def _overlay(*layers: Settings) -> dict[str, Any]:
    """Later layers win, and a key displaces its rivals."""
    result: dict[str, Any] = {}
    for layer in layers:
        for rivals in (AXES, GOALS):
            if any(key in layer for key in rivals):
                result = {key: value for key, value in result.items() if key not in rivals}
        result |= layer
    return result
