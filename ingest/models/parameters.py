"""A model's parameter: its kind, its help and its own limits. Joint limits are the model's."""

import math
from dataclasses import MISSING, dataclass, field
from typing import Any, Literal

from ingest.spelling import Numbers, spell
from store.errors import InputError

Kind = Literal["whole", "real", "switch", "list"]


@dataclass(frozen=True)
class Parameter:
    kind: Kind
    help: str
    above: float = -math.inf
    most: float = math.inf

    def checked(self, name: str, value: Any) -> Any:
        """In the one form that the curve's text is spelt from."""
        if value is None or isinstance(value, Numbers):
            return value
        if not math.isfinite(value):
            raise InputError(f"{name} = {value} is not a finite number.")
        if self.kind != "real" and value != int(value):
            raise InputError(f"{name} = {value} must be a whole number.")
        if not self.above < value <= self.most:
            raise InputError(
                f"{name} = {spell(value)} is out of range. "
                f"Use a value above {spell(self.above)} and at most {spell(self.most)}."
            )
        return value + 0.0 if self.kind == "real" else int(value)


def parameter(kind: Kind, help: str, default: Any = MISSING, **limits: float) -> Any:
    """A field of a model's dataclass. It becomes an option of the command and a key of a study."""
    return field(default=default, metadata={"parameter": Parameter(kind, help, **limits)})
