"""A graph's resolvents by any rule, to check a run's against."""

from compute.controls.resolvent import Resolvents, pair_sums
from compute.controls.rules import AnyRule
from ingest import Graph
from ingest.models.blocks import BlockModel


def resolvents(point: BlockModel, graph: Graph, rule: AnyRule) -> Resolvents:
    """In float64."""
    nodes = rule.nodes(point)
    return Resolvents.from_sums(nodes, pair_sums(point.runs, graph.adjacency, 0, nodes, "float64"))
