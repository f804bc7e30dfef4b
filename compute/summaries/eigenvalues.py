"""The spectrum of the adjacency matrix: its ends, its energy, its shape, and all of it."""

from compute.solvers.solution import bin_edges
from compute.summaries.base import Need, Row, Subject, summary
from store.schema import COUNTS, REAL, REALS, TEXT


@summary(precision=TEXT, lambda_1=REAL, lambda_2=REAL, lambda_min=REAL, lambda_2_abs=REAL)
def extremes(subject: Subject) -> Row:
    first, second, least = subject.solution.extremes
    return {
        "precision": subject.solution.precision,
        "lambda_1": first,
        "lambda_2": second,
        "lambda_min": least,
        "lambda_2_abs": max(second, -least),
    }


@summary(Need.ENERGY, energy=REAL, energy_method=TEXT, energy_error=REAL, energy_bias=REAL)
def energy(subject: Subject) -> Row:
    found = subject.solution.energy
    assert found is not None
    return {
        "energy": found.value,
        "energy_method": found.method,
        "energy_error": found.error,
        "energy_bias": found.bias,
    }


@summary(Need.ENERGY, histogram=COUNTS, histogram_low=REAL, histogram_high=REAL)
def histogram(subject: Subject) -> Row:
    """There is none where the energy is only estimated."""
    if (counts := subject.solution.histogram) is None:
        return {}
    point = subject.point
    reach = float(bin_edges(point.mean_strength if point else subject.graph.strengths.mean())[-1])
    return {"histogram": counts.tolist(), "histogram_low": -reach, "histogram_high": reach}


@summary(Need.ENERGY, spectrum=REALS)
def spectrum(subject: Subject) -> Row:
    return {"spectrum": subject.solution.eigenvalues}
