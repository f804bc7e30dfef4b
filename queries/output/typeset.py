"""Tables for a paper. A column and its `_se` become one, rounded to two digits of the error."""

import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from typing import Any

Row = tuple[Any, ...]

_LATEX = {
    **{char: "\\" + char for char in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"},
}


def with_error(value: float, error: float | None) -> str:
    if not (error and math.isfinite(error)):
        return f"{value:.6g}"
    places = max(1 - math.floor(math.log10(abs(error))), 0)
    return f"{round(value, places) + 0:.{places}f} ± {error:.{places}f}"


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def _cells(
    names: list[str], rows: Iterable[Row], number: Callable[[str], str], text: Callable[[str], str]
) -> tuple[str, Iterator[list[str]]]:
    """Each column's alignment, and the cells with the heading first."""
    errors = {
        at: names.index(f"{name}_se") for at, name in enumerate(names) if f"{name}_se" in names
    }
    shown = [at for at in range(len(names)) if at not in errors.values()]

    def cell(row: Row, at: int) -> str:
        if not _is_number(value := row[at]):
            return "" if value is None else text(" ".join(str(value).split()))
        error = row[errors[at]] if at in errors else None
        if _is_number(error):
            return number(with_error(float(value), float(error)))  # type: ignore[arg-type]
        return number(f"{value:.6g}" if isinstance(value, float) else str(value))

    rows = iter(rows)
    head = [*itertools.islice(rows, 100)]
    align = "".join("r" if any(_is_number(row[at]) for row in head) else "l" for at in shown)
    body = ([cell(row, at) for at in shown] for row in itertools.chain(head, rows))
    return align, itertools.chain([[text(names[at]) for at in shown]], body)


def markdown(names: list[str], rows: Iterable[Row]) -> Iterator[str]:
    def text(value: str) -> str:
        return re.sub(r"[\\|*`<>\[\]&~$]|\b_|_\b", r"\\\g<0>", value)

    align, lines = _cells(names, rows, str, text)
    rule = ["---:" if side == "r" else "---" for side in align]
    for cells in itertools.chain([next(lines), rule], lines):
        yield f"| {' | '.join(cells)} |"


def latex(names: list[str], rows: Iterable[Row]) -> Iterator[str]:
    """It needs no package."""

    def number(value: str) -> str:
        power = re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", value)
        return f"${power.replace('±', chr(92) + 'pm')}$"

    align, lines = _cells(names, rows, number, lambda value: value.translate(str.maketrans(_LATEX)))
    yield from (
        rf"\begin{{tabular}}{{{align}}}",
        r"\hline",
        " & ".join(next(lines)) + r" \\",
        r"\hline",
    )
    yield from (" & ".join(cells) + r" \\" for cells in lines)
    yield from (r"\hline", r"\end{tabular}")
