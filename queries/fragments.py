"""The pieces of SQL that are too regular to write by hand. A view takes each as `$name`."""

from store.schema import MOST_CONTROLS

DEGREE_CONTROLS = 12  # in the set degree-v1

_CONTROLS = [f"x{at:02}" for at in range(1, MOST_CONTROLS + 1)]
_VARIABLES = ["one", *_CONTROLS, "energy", "energy_slope"]


def _controls(count: int) -> str:
    return ", ".join(f"controls[{at}] as {name}" for at, name in enumerate(_CONTROLS[:count], 1))


def _sums_of_products() -> str:
    """A symmetric matrix, as a list of rows that each start at the diagonal."""

    def row(at: int) -> str:
        factor = f"{_VARIABLES[at]} * " if at else ""
        return f"[{', '.join(f'sum({factor}{name})' for name in _VARIABLES[at:])}]"

    return "[\n" + ",\n".join(map(row, range(len(_VARIABLES)))) + "\n]"


FRAGMENTS = {
    # The others follow from `curve`. They go with it so that a filter on them reaches the files.
    "curve": "curve, model, n, k, gamma",
    "every_control": _controls(MOST_CONTROLS),
    "degree_controls": _controls(DEGREE_CONTROLS),
    "most_controls": f"if(control_set = 'degree-v1', {DEGREE_CONTROLS}, {MOST_CONTROLS})",
    "variable_count": str(len(_VARIABLES)),
    "sums_of_products": _sums_of_products(),
}
