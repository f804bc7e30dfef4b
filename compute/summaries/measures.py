"""What each measure adds to a sampled graph's summary."""

from collections.abc import Callable
from functools import cached_property

from compute.controls.degree import DegreeControls
from compute.controls.resolvent import Resolvents, resolvents
from compute.detection.embedding import by_bethe_hessian, overlap
from compute.planning.accuracy import Accuracy
from compute.summaries.structure import bethe_hessian_groups, clustering
from compute.summaries.summarize import (
    EXACT_NODES,
    Row,
    estimated_columns,
    sparse_columns,
    spectral_columns,
)
from ingest.graph import Graph
from ingest.models import Model
from ingest.models.blocks import BlockModel
from ingest.models.nulls import Null, Observed

# The views use only the first few controls when rows are few, so the most useful come first.
# A set's name fixes its members and their order for good: a changed set needs a new name.
DEGREE_SET = (
    *("sqrt_degree", "edges", "randic", "inverse_product", "square_degree", "inside_edges"),
    *("degree_product", "edge_variance", "leaf_share", "degree_2", "degree_1", "degree_0"),
)
# A pair is a family of resolvent controls and the y/√k whose nearest node it is taken at.
RESOLVENT_SET = (
    *(("toggle", 2.6), ("cavity", 1.0), ("toggle", 0.36), ("signed", 7.0), "sqrt_degree"),
    *(("toggle", 0.0006), ("toggle", 0.016), ("cavity", 0.1), "randic", ("toggle", 0.1)),
    *(("toggle", 1.0), ("toggle", 7.0), "inverse_product", ("cavity", 0.36), "degree_product"),
    *(("cavity", 2.6), "inside_edges", "edges", "square_degree", "edge_variance", "leaf_share"),
    *("degree_2", "degree_1", "degree_0"),
)


class Measurer:
    """Measures the graphs of one point."""

    def __init__(self, point: Model, accuracy: Accuracy, keep_spectrum: bool = False) -> None:
        self._point, self._accuracy, self._keep_spectrum = point, accuracy, keep_spectrum

    @cached_property
    def _degrees(self) -> DegreeControls:
        assert isinstance(self._point, BlockModel)
        return DegreeControls(self._point)

    def extremes(self, graph: Graph, _: str) -> Row:
        return sparse_columns(graph)

    def detection(self, graph: Graph, _: str) -> Row:
        found = by_bethe_hessian(graph)
        score = None if found is None else overlap(graph, found)
        return sparse_columns(graph) | {"bethe_hessian_overlap": score}

    def energy(self, graph: Graph, precision: str) -> Row:
        point = self._point
        dense = self._keep_spectrum or graph.n <= exact_nodes(point)
        row = self._spectral(graph, precision) if dense else estimated_columns(graph)
        if isinstance(point, Observed | Null):
            row["clustering"] = clustering(graph)
        if isinstance(point, Observed):
            row["bethe_hessian_groups"] = bethe_hessian_groups(graph, dense)
        return row | self.controls(graph, None) if has_controls(point) else row

    def precise(self, graph: Graph, precision: str) -> Row:
        assert isinstance(self._point, BlockModel)
        row, rule = self._spectral(graph, precision), self._accuracy.rule
        found = resolvents(self._point, graph.adjacency, row["lambda_1"], rule, precision)
        return row | self.controls(graph, found)

    def _spectral(self, graph: Graph, precision: str) -> Row:
        return spectral_columns(graph, precision, self._point.mean_strength, self._keep_spectrum)

    def controls(self, graph: Graph, found: Resolvents | None) -> Row:
        """The controls, and with the resolvents the slope too."""
        degrees = self._degrees.centred(graph) | dict.fromkeys(self._degrees.unused, 0.0)
        if found is None:
            return {"control_set": "degree-v1", "controls": [degrees[name] for name in DEGREE_SET]}
        rule = self._accuracy.rule
        return {
            "energy_slope": found.slope,
            "slope_bias": self._accuracy.slope_bias,
            "control_set": f"resolvent-v1-{rule.nodes}",
            "controls": [
                degrees[each]
                if isinstance(each, str)
                else float(getattr(found, each[0])[rule.nearest(each[1])])
                for each in RESOLVENT_SET
            ],
        }


MEASURES: dict[str, Callable[[Measurer, Graph, str], Row]] = {
    "extremes": Measurer.extremes,
    "detection": Measurer.detection,
    "energy": Measurer.energy,
    "precise": Measurer.precise,
}
ENERGY_MEASURES = ("energy", "precise")


def has_controls(point: Model) -> bool:
    """The controls and the slope need independent edges."""
    return isinstance(point, BlockModel)


def exact_nodes(point: Model) -> int:
    """Above this size, `energy` is estimated. A network's many nulls should not take hours."""
    return 2_500 if isinstance(point, Null) else EXACT_NODES


def default_measure(point: Model) -> str:
    """The fullest that takes no more than a few minutes a graph, or is of use without controls."""
    if has_controls(point):
        return "precise" if point.n <= 10_000 else "extremes"
    return "energy" if point.n <= 4096 else "extremes"
