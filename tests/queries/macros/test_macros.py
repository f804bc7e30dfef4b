import numpy as np
import pytest
from scipy import integrate, special, stats

import queries


@pytest.fixture(scope="module")
def value(computed):
    with queries.connect(computed) as connection:
        yield lambda name, *arguments: connection.execute(
            f"select {name}({', '.join(['?::double'] * len(arguments))})", arguments
        ).fetchone()[0]


@pytest.mark.parametrize("dof", [1, 1.5, 2, 3, 9, 49.5, 1e4])
def test_students_t(value, dof):
    assert value("t95", dof) == pytest.approx(stats.t.ppf(0.975, dof), rel=2e-5)


@pytest.mark.parametrize("a", [0.5, 4, 300, 5e6])
@pytest.mark.parametrize("b", [0.5, 6, 12])
def test_the_incomplete_beta_function(value, a, b):
    for p in (1e-12, 1e-6, 0.03, 0.5, 0.99):
        assert value("incomplete_beta", special.betaincinv(a, b, p), a, b) == pytest.approx(
            p, rel=1e-5
        )


@pytest.mark.parametrize("delta", [0.01, 8, 14, 20, -40])
def test_the_smooth_theory_is_coulsons_integral_of_a_rank_one_shift(value, delta):
    k = 50

    def log_ratio(y):
        g = (np.sqrt(y * y + 4 * k) - y) / (2 * k)  # |G(iy)| of the semicircle
        return np.log1p((delta / 2 * g) ** 2) / np.pi

    expected = integrate.quad(log_ratio, 0, np.inf)[0] - delta**2 / (3 * np.pi * np.sqrt(k))
    assert value("delta_energy_smooth", k, delta) == pytest.approx(expected, abs=1e-7)


def test_the_papers_theory(value):
    found = [value("delta_energy_paper", 50, delta) for delta in (0, 14, 20, -20, 40)]
    assert found == pytest.approx([0, 0, -2.143, -2.143, -12.650], abs=1e-3)
    assert [value("second_eigenvalue_theory", 4, delta) for delta in (0, 4, 8)] == [4, 4, 5]


@pytest.mark.parametrize("theory", ["paper", "smooth"])
@pytest.mark.parametrize("delta", [-9, 0, 2, 7])
def test_each_slope_is_its_curves_derivative(value, theory, delta):
    above, below = (value(f"delta_energy_{theory}", 5, delta + step) for step in (1e-4, -1e-4))
    assert value(f"slope_{theory}", 5, delta) == pytest.approx((above - below) / 2e-4, abs=1e-6)
