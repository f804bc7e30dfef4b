"""The named sets of controls that rows store."""

from functools import lru_cache

from compute.controls.degree import DegreeControls
from compute.controls.imbalance import squared_imbalance
from compute.controls.resolvent import Resolvents
from compute.controls.rules import Nodes
from ingest.graph import Graph
from ingest.models.blocks import BlockModel

# The views use only the first few controls when rows are few, so the most useful come first.
# A set's name fixes its members and their order for good: a changed set needs a new name.
DEGREE_SET = (
    *("sqrt_degree", "edges", "randic", "inverse_product", "square_degree", "inside_edges"),
    *("degree_product", "edge_variance", "leaf_share", "degree_2", "degree_1", "degree_0"),
)
# A pair is a family of resolvent controls, and the power of g with which it is integrated over y.
RESOLVENT_SET = (
    *(("toggle", 0), "edges", "signed_edges", ("cavity", -1), ("cavity", 4), "imbalance"),
    *(("toggle", 1), "randic", "sqrt_degree", ("toggle", -1), "square_degree", "inverse_product"),
    *(("signed", -1), ("cavity", 0), ("signed", 0), ("toggle", 8), "edge_variance"),
    *("degree_product", "leaf_share", "degree_2", "degree_1", "degree_0"),
)
BALANCED_DEGREE = 14  # from here the imbalance explains nothing, and gives up its place

_degree_controls = lru_cache(maxsize=256)(DegreeControls)


def _degrees(point: BlockModel, graph: Graph) -> dict[str, float]:
    controls = _degree_controls(point)
    return controls.centred(graph) | dict.fromkeys(controls.unused, 0.0)


def degree_set(point: BlockModel, graph: Graph) -> tuple[str, list[float]]:
    """The set's name, and its values."""
    degrees = _degrees(point, graph)
    return "degree-v1", [degrees[name] for name in DEGREE_SET]


def resolvent_set(
    point: BlockModel, graph: Graph, found: Resolvents, nodes: Nodes
) -> tuple[str, list[float]]:
    named = _degrees(point, graph)
    named["signed_edges"] = 2 * named["inside_edges"] - named["edges"]
    is_sparse = point.k < BALANCED_DEGREE or point.theta is not None
    named["imbalance"] = squared_imbalance(point.runs, graph) if is_sparse else 0.0
    return f"resolvent-v2-{len(nodes.y)}", [
        named[each]
        if isinstance(each, str)
        else float(nodes.weights * nodes.g ** each[1] @ getattr(found, each[0]))
        for each in RESOLVENT_SET
    ]
