"""The whole estimator of ΔE against NumPy, as docs/methods.md describes it."""

import numpy as np
import pytest
from numpy.polynomial import Polynomial
from scipy import stats

import queries
from store import InputError, commit

K, GRID = 20, np.arange(0.0, 9, 2)


def fit(rows):
    """The intercepts of the energy and the slope, their covariance, and its degrees of freedom."""
    design = np.ones((len(rows), 1))
    for control in np.array(rows["controls"].to_list()).T:
        wider = np.c_[design, control]
        if design.shape[1] <= len(rows) // 5 and np.linalg.matrix_rank(wider) > design.shape[1]:
            design = wider
    y, dof = rows["energy", "energy_slope"].to_numpy(), len(rows) - design.shape[1]
    coefficients = np.linalg.lstsq(design, y)[0]
    residuals = y - design @ coefficients
    return (
        coefficients[0],
        residuals.T @ residuals / dof * np.linalg.inv(design.T @ design)[0, 0],
        dof,
    )


def weights(size):
    """Of each point's slope in the integral up to each point, by polynomials through `size`."""
    steps = np.zeros((len(GRID), len(GRID)))
    for step in range(1, len(GRID)):
        first = np.clip(step - 1 - (size - 1) // 2, 0, len(GRID) - size)
        for node, unit in enumerate(np.eye(size), first):
            integral = Polynomial.fit(GRID[first : first + size], unit, size - 1).integ()
            steps[step, node] = integral(GRID[step]) - integral(GRID[step - 1])
    return steps.cumsum(axis=0)


def test_the_whole_chain(computed):
    rows = queries.sql(f"from realizations where k = {K} order by delta", computed)
    points = rows.partition_by("delta")
    means, covariances, dof = map(np.array, zip(*map(fit, points), strict=True))
    (energy, slope), ((var_e, cov), (_, var_s)) = means.T, covariances.T
    bias_e, bias_s = (
        np.array([p[name].mean() for p in points]) for name in ("energy_bias", "slope_bias")
    )
    text = f"select delta_energy_smooth({K}, d), slope_smooth({K}, d) from unnest(?) as grid(d)"
    smooth, smooth_slope = queries.sql(text, computed, [GRID.tolist()]).to_numpy().T

    level, var_level = energy - energy[0], var_e + bias_e**2 + var_e[0] + bias_e[0] ** 2
    dof_level = var_level**2 / (var_e**2 / dof + var_e[0] ** 2 / dof[0])

    w, excess = weights(4), slope - smooth_slope
    gaps = np.maximum(abs((w - weights(3)) @ excess), abs((w - weights(5)) @ excess))
    grid_error = np.array([gaps[: at + 3].max() for at in range(len(GRID))])
    integral, var_integral = smooth + w @ excess, w**2 @ var_s + (w @ bias_s) ** 2 + grid_error**2
    dof_integral = var_integral**2 / np.maximum(w**4 @ (var_s**2 / dof), 1e-300)

    between = w.diagonal() * cov - w[:, 0] * cov[0]
    share = np.clip((var_level - between) / (var_level + var_integral - 2 * between), 0, 1)
    variance = (
        (1 - share) ** 2 * var_level + share**2 * var_integral + 2 * share * (1 - share) * between
    )
    error = np.sqrt(variance * (1 + 4 * share * (1 - share) * (1 / dof_level + 1 / dof_integral)))
    best = level + share * (integral - level)
    t = stats.t.ppf(0.975, 1 / ((1 - share) ** 2 / dof_level + share**2 / dof_integral))

    text = f"select delta_energy, delta_energy_se, delta_energy_low from delta_energy where k = {K}"
    found = queries.sql(text, computed).to_numpy()
    assert found[1:] == pytest.approx(np.c_[best, error, best - t * error][1:], abs=1e-6)


@pytest.mark.parametrize(("name", "count"), [("later-v1", 25), ("degree-v1", 13)])
def test_a_control_that_is_not_summed_is_not_ignored(empty, add, monkeypatch, name, count):
    monkeypatch.setattr(commit, "MOST_CONTROLS", count)
    add(energy=[1], control_set=name, controls=[(1,) * count])
    with pytest.raises(InputError, match="more controls than this release sums"):
        queries.sql("from delta_energy", empty.root)
