"""A graph's resolvents by any rule, to check a run's against."""

from compute.controls.resolvent import Resolvents, Rule, pair_sums
from ingest import Graph
from ingest.models.blocks import BlockModel


def resolvents(point: BlockModel, graph: Graph, rule: Rule) -> Resolvents:
    """In float64."""
    return Resolvents.from_sums(point, rule, pair_sums(point, graph.adjacency, 0, rule, "float64"))
