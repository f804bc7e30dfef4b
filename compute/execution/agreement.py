"""How closely a device's rows match the CPU path's in float64, which is tested against LAPACK."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from compute.execution.tasks import Task, run_task

EIGENVALUES = ("lambda_1", "lambda_2", "lambda_min", "lambda_2_abs", "modularity_lambda")
EIGENVECTOR = ("ds_correlation", "participation", "projections")


def disagreement(task: Task, rows: pa.Table) -> dict[str, float]:
    """The largest difference in each column, as a share of what is allowed."""
    exact = run_task(replace(task, accuracy=replace(task.accuracy, precision="float64")), "")

    def column(table: pa.Table, name: str) -> np.ndarray:
        cells = table[name].to_pylist()
        width = max(np.size(cell) for cell in cells)
        return np.array([np.broadcast_to(np.array(cell, float), width) for cell in cells])

    allowed = {
        "energy": column(rows, "energy_error") + 1e-12,
        **dict.fromkeys(EIGENVALUES, np.maximum(1e-4, 5e-6 * column(exact, "lambda_1"))),
        **dict.fromkeys(EIGENVECTOR, 2e-3),
        "histogram": 1,  # an eigenvalue may lie within rounding of a bin's edge
        "energy_slope": 1e-4,
        "controls": 1e-3 * np.sqrt(np.mean(column(exact, "controls") ** 2, axis=0)) + 1e-9,
    }
    # The error bars count on the mean of the energy's errors being within the stored bias.
    shift = np.mean(column(rows, "energy") - column(exact, "energy"))
    shares = {"mean energy": float(abs(shift) / (column(rows, "energy_bias").mean() + 1e-12))}
    for name, limit in allowed.items():
        ours, theirs = np.broadcast_arrays(column(rows, name), column(exact, name))
        gaps = np.where(np.isnan(ours) & np.isnan(theirs), 0, abs(ours - theirs) / limit)
        shares[name] = float(np.nan_to_num(gaps, nan=np.inf).max())
    return shares
