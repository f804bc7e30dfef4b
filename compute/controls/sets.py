"""The named sets of controls that rows store."""

from functools import lru_cache

from compute.controls.degree import DegreeControls
from compute.controls.resolvent import Resolvents, Rule
from ingest.graph import Graph
from ingest.models.blocks import BlockModel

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

_degree_controls = lru_cache(maxsize=256)(DegreeControls)


def _degrees(point: BlockModel, graph: Graph) -> dict[str, float]:
    controls = _degree_controls(point)
    return controls.centred(graph) | dict.fromkeys(controls.unused, 0.0)


def degree_set(point: BlockModel, graph: Graph) -> tuple[str, list[float]]:
    """The set's name, and its values."""
    degrees = _degrees(point, graph)
    return "degree-v1", [degrees[name] for name in DEGREE_SET]


def resolvent_set(
    point: BlockModel, graph: Graph, found: Resolvents, rule: Rule
) -> tuple[str, list[float]]:
    degrees = _degrees(point, graph)
    return f"resolvent-v1-{rule.order}", [
        degrees[each]
        if isinstance(each, str)
        else float(getattr(found, each[0])[rule.nearest(each[1])])
        for each in RESOLVENT_SET
    ]
