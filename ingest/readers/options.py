"""What a user can say about a file, to settle how it is read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from store.errors import InputError, unknown

LAYOUTS = ("edges", "matrix", "incidence", "neighbours")
SEPARATORS = {"comma": ",", "tab": "\t", "space": " ", "semicolon": ";", "bar": "|"}
NO_WEIGHT = "none"


@dataclass(frozen=True)
class Options:
    weighted: bool = False
    header: bool | None = None
    layout: str | None = None
    columns: tuple[str, ...] = ()
    weight: str | None = None
    separator: str | None = None
    threshold: float | None = None
    two_mode: bool = False

    @classmethod
    def of(
        cls,
        weighted: bool,
        header: bool | None,
        layout: str | None,
        columns: str | Sequence[str | int] | None,
        weight: str | int | None,
        separator: str | None,
        threshold: float | str | None,
        two_mode: bool,
    ) -> Options:
        """Checked, and with what each option implies."""
        ends = _columns(columns)
        if layout is not None:
            layout = layout.lower().replace("neighbors", "neighbours")
            if layout not in LAYOUTS:
                raise unknown("layout", layout, LAYOUTS)
        if ends and (layout := layout or "edges") != "edges":
            raise InputError(f"--columns is for an edge list. Leave out it or --layout {layout}.")
        if two_mode and layout == "matrix":
            layout = "incidence"
        weight = None if weight is None else str(weight)
        weighted = weighted or weight not in (None, NO_WEIGHT)
        two_mode = two_mode or layout == "incidence"
        separator, least = _separator(separator), _threshold(threshold)
        return cls(weighted, header, layout, ends, weight, separator, least, two_mode)

    def refuse(self, what: str, *names: str) -> None:
        """An option either takes effect or is refused."""
        for name in names:
            if getattr(self, name):
                raise InputError(f"--{name.replace('_', '-')} is not for {what}. Leave it out.")


def _columns(given: str | Sequence[str | int] | None) -> tuple[str, ...]:
    if given is None:
        return ()
    listed = given.split(",") if isinstance(given, str) else given
    if len({*(ends := tuple(str(each).strip() for each in listed))} - {""}) != 2 or len(ends) != 2:
        raise InputError(
            "--columns takes the two columns that hold the nodes, by name or by number from 1, "
            f"as in --columns 2,3. {given!r} is not two."
        )
    return ends


def _separator(given: str | None) -> str | None:
    found = given and (SEPARATORS | {"\\t": "\t"}).get(given.lower(), given)
    if found is not None and (len(found) != 1 or found in '"\r\n'):
        valid = ", ".join(SEPARATORS)
        raise InputError(f"{given!r} is no separator. Give one character, or one of: {valid}.")
    return found


def _threshold(given: Any) -> float | None:
    try:
        if given is None or not math.isnan(given := float(given)):
            return given
    except TypeError, ValueError:
        pass
    raise InputError(f"--threshold takes a number, such as 0.5, and {given!r} is none.")
