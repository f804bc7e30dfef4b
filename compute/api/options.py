"""The options that say where and how to compute, which every function here takes."""

from dataclasses import fields
from typing import Any

from compute.execution.engine import Engine
from store.errors import unknown


def engine_from(call: str, options: dict[str, Any]) -> Engine:
    """Take the options that say where and how to compute out of `options`."""
    own = {field.name: options.pop(field.name) for field in fields(Engine) if field.name in options}
    own.setdefault("command", f"{call}, **{options!r:.500})")
    return Engine(**own)


def require_none_left(options: dict[str, Any]) -> None:
    for key in options:
        raise unknown("option", key, [field.name for field in fields(Engine)])
