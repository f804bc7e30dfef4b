"""What each measure adds to a sampled graph's summary."""

from collections.abc import Callable
from functools import lru_cache

from compute.accuracy import Accuracy
from compute.degree_controls import DegreeControls
from compute.resolvent import Resolvents, resolvents
from compute.summary import Row, spectral_columns
from ingest.graph import Graph
from ingest.models.ppm import PlantedPartition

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

    def __init__(self, point: PlantedPartition, accuracy: Accuracy) -> None:
        self._point, self._accuracy = point, accuracy
        self._degrees = DegreeControls(point)

    def energy(self, graph: Graph, precision: str) -> Row:
        return spectral_columns(graph, precision, self._point.k) | self.controls(graph, None)

    def precise(self, graph: Graph, precision: str) -> Row:
        row = spectral_columns(graph, precision, self._point.k)
        rule = self._accuracy.rule
        found = resolvents(self._point, graph.adjacency, row["lambda_1"], rule, precision)
        return row | self.controls(graph, found)

    def controls(self, graph: Graph, found: Resolvents | None) -> Row:
        """The controls, and with the resolvents the slope too."""
        degrees = self._degrees.centred(graph) | dict.fromkeys(self._degrees.rare, 0.0)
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


measurer = lru_cache(maxsize=256)(Measurer)

MEASURES: dict[str, Callable[[Measurer, Graph, str], Row]] = {
    "energy": Measurer.energy,
    "precise": Measurer.precise,
}
