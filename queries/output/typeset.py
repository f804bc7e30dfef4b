"""Tables for a paper. A column and its `_se` become one, rounded to two digits of the error."""

import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from typing import Any

Row = tuple[Any, ...]
Style = Callable[[str], str]

_LATEX = {
    **{char: "\\" + char for char in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"},
}
SYMBOLS = {
    **{name: name for name in ("n", "k", "z", "p")},
    **{name: f"\\{name}" for name in ("delta", "gamma", "alpha", "mu")},
    **{"k_aa": "k_{aa}", "k_ab": "k_{ab}", "c_in": r"c_\mathrm{in}", "c_out": r"c_\mathrm{out}"},
    **{"lambda_1": r"\lambda_1", "lambda_2": r"\lambda_2", "lambda_2_abs": r"|\lambda_2|"},
    **{"lambda_min": r"\lambda_\mathrm{min}", "modularity_lambda": r"\lambda_\mathrm{max}(Q)"},
    **{"energy": "E", "delta_energy": r"\Delta E", "slope": r"d\langle E\rangle/d\delta"},
    **{"threshold": r"\delta_c", "theoretical": r"\delta_c", "effective": r"\delta_\mathrm{eff}"},
}
WORDS = {
    "realizations": "graphs",
    "ami": "AMI",
    "theory_paper": 'B\\"ottcher et al.',
    "theory_smooth": "smooth theory",
    "theory_cavity": "cavity theory",
}
SETTINGS = "k", "delta", "gamma", "mu", "k_aa", "k_ab", "c_in", "c_out"  # which are exact
DIGITS = 4  # of a number that has no error beside it


def with_error(value: float, error: float | None) -> str:
    """An error that is only the solver's rounding is left out."""
    if not (error and 1e-8 * abs(value) < error < math.inf):
        return f"{value:.6g}"
    return f"{value:z.{_places(error)}f} ± {error:.{_places(error)}f}"


def _places(error: float) -> int:
    return max(1 - math.floor(math.log10(abs(error))), 0)


def _alone(name: str, value: float, error: Any) -> str:
    """With as many decimals as the measurement that it stands beside, if there is one."""
    if name in SETTINGS:
        return f"{value:.10g}"
    if _is_number(error) and error and math.isfinite(error):
        return f"{value:z.{_places(error)}f}"
    return f"{value:.0f}" if 10**DIGITS <= abs(value) < 1e9 else f"{value:z.{DIGITS}g}"


def _measurement(name: str, measured: list[str]) -> str | None:
    """The column whose interval or theory this is."""
    if name.startswith("theory") and not name.endswith("_error") and len(measured) == 1:
        return measured[0]
    stem = re.sub("_(low|high)$", "", name)
    return stem if stem in measured else None


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def _cells(
    names: list[str], rows: Iterable[Row], number: Style, text: Style, heading: Style
) -> tuple[str, Iterator[list[str]]]:
    """Each column's alignment, and the cells with the heading first."""
    errors = {
        at: names.index(f"{name}_se") for at, name in enumerate(names) if f"{name}_se" in names
    }
    shown = [at for at in range(len(names)) if at not in errors.values()]
    measured = [names[at] for at in errors]
    beside = {
        at: names.index(f"{x}_se") for at in shown if (x := _measurement(names[at], measured))
    }

    def cell(row: Row, at: int) -> str:
        if not _is_number(value := row[at]):
            return "" if value is None else text(" ".join(str(value).split()))
        error = row[errors[at]] if at in errors else None
        if _is_number(error):
            return number(with_error(float(value), float(error)))  # type: ignore[arg-type]
        if isinstance(value, float):
            return number(_alone(names[at], value, row[beside[at]] if at in beside else None))
        return number(str(value))

    rows = iter(rows)
    head = [*itertools.islice(rows, 100)]
    align = "".join("r" if any(_is_number(row[at]) for row in head) else "l" for at in shown)
    body = ([cell(row, at) for at in shown] for row in itertools.chain(head, rows))
    return align, itertools.chain([[heading(names[at]) for at in shown]], body)


def markdown(names: list[str], rows: Iterable[Row]) -> Iterator[str]:
    def text(value: str) -> str:
        return re.sub(r"[\\|*`<>\[\]&~$]|\b_|_\b", r"\\\g<0>", value)

    align, lines = _cells(names, rows, str, text, text)
    rule = ["---:" if side == "r" else "---" for side in align]
    for cells in itertools.chain([next(lines), rule], lines):
        yield f"| {' | '.join(cells)} |"


def latex(names: list[str], rows: Iterable[Row]) -> Iterator[str]:
    """It needs no package."""

    def number(value: str) -> str:
        power = re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", value)
        return f"${power.replace('±', chr(92) + 'pm')}$"

    def text(value: str) -> str:
        return value.translate(str.maketrans(_LATEX))

    def heading(name: str) -> str:
        """The longest start of the name that has a symbol gets it, and the rest stays in words."""
        parts = name.split("_")
        for end in range(len(parts), 0, -1):
            symbol = SYMBOLS.get(start := "_".join(parts[:end]))
            if symbol and (start == name or len(start) > 1):
                return " ".join([f"${symbol}$", *map(text, parts[end:])])
        return WORDS.get(name) or text(" ".join(parts))

    align, lines = _cells(names, rows, number, text, heading)
    yield from (
        rf"\begin{{tabular}}{{{align}}}",
        r"\hline",
        " & ".join(next(lines)) + r" \\",
        r"\hline",
    )
    yield from (" & ".join(cells) + r" \\" for cells in lines)
    yield from (r"\hline", r"\end{tabular}")
