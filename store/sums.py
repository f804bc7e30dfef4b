"""The sums of products that the view `_moments` takes over a file's rows, kept in its footer.

Files never change, so a large one is summed once, as it is written. Its rows are marked `summed`,
and that view then reads none of them.
"""

import math
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from store.holdings import Holdings, size
from store.keys import groups, take

ROWS_A_POINT = 1000  # with fewer, the sums would be no quicker to read than the rows

_OF_THE_POINT = ("curve", "model", "n", "k", "gamma", "inside_share", "kesten_stigum")
_SUMMED = ("controls", "energy", "energy_slope", "edges", "energy_bias", "slope_bias")


def is_worth_summing(holdings: Holdings) -> bool:
    return size(holdings) >= ROWS_A_POINT * max(len({stream.delta for stream in holdings}), 1)


def sums_of(rows: pa.Table) -> list[dict[str, Any]]:
    """Of one curve's rows that have an energy: an entry for each point and control set."""
    rows = rows.select([*_OF_THE_POINT, "delta", "control_set", *_SUMMED])
    if rows["energy"].null_count:
        rows = rows.filter(rows["energy"].is_valid())
    return [
        {"delta": delta, "control_set": name} | _entry(take(rows, positions))
        for (delta, name), positions in groups(rows, ("delta", "control_set")).items()
    ]


def are_sums_of(stored: list[dict[str, Any]] | None, rows: pa.Table) -> bool:
    """A footer has no checksum. Another machine may have rounded the products otherwise."""
    if stored is None or rows["summed"].null_count:
        return stored is None and rows["summed"].null_count == len(rows)

    def agree(name: str, found: Any, right: Any) -> bool:
        if name == "products" and np.shape(found) == np.shape(right):
            sizes = np.sqrt(np.diagonal(right))
            return bool((abs(np.subtract(found, right)) <= 1e-12 * np.outer(sizes, sizes)).all())
        are_reals = isinstance(found, float) and isinstance(right, float)
        return math.isclose(found, right) if are_reals else bool(found == right)

    entries = sums_of(rows)
    return len(stored) == len(entries) and all(
        agree(name, found.get(name), right[name])
        for found, right in zip(stored, entries, strict=True)
        for name in right
    )


def _entry(rows: pa.Table) -> dict[str, Any]:
    def filled(name: str) -> np.ndarray:
        return pc.fill_null(rows[name], 0).to_numpy()

    lengths = pc.fill_null(pc.list_value_length(rows["controls"]), 0).to_numpy()
    controls = np.zeros((len(rows), lengths.max()))
    listed = pc.list_flatten(rows["controls"]).to_numpy()
    controls[np.arange(controls.shape[1]) < lengths[:, None]] = listed
    energies, edges = filled("energy"), pc.drop_null(rows["edges"]).to_numpy()
    variables = np.vstack([np.ones(len(rows)), controls.T, energies, filled("energy_slope")])
    return {name: pc.first(rows[name]).as_py() for name in _OF_THE_POINT} | {
        "graphs": len(rows),
        "slopes": len(rows) - rows["energy_slope"].null_count,
        "plain": energies.mean(),
        "plain_spread": energies.var(),
        "counted": len(edges),
        "edges": edges.mean() if len(edges) else None,
        "edge_spread": edges.var() if len(edges) else None,
        "energy_bias": filled("energy_bias").sum(),
        "slope_bias": filled("slope_bias").sum(),
        "products": (variables @ variables.T).tolist(),
    }
