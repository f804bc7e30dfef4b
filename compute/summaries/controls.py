"""The controls and the slope, which need independent edges with known probabilities."""

from compute.controls.resolvent import Resolvents
from compute.controls.sets import degree_set, resolvent_set
from compute.summaries.base import Need, Row, Subject, summary
from ingest.models import Model
from ingest.models.blocks import BlockModel
from store.schema import REAL, REALS, TEXT


def has_controls(point: Model) -> bool:
    return isinstance(point, BlockModel)


@summary(Need.ENERGY, has_controls, control_set=TEXT, controls=REALS)
def degree_controls(subject: Subject) -> Row:
    assert isinstance(subject.point, BlockModel)
    name, values = degree_set(subject.point, subject.graph)
    return {"control_set": name, "controls": values}


@summary(
    Need.RESOLVENTS,
    has_controls,
    control_set=TEXT,
    controls=REALS,
    energy_slope=REAL,
    slope_bias=REAL,
)
def resolvent_controls(subject: Subject) -> Row:
    point, accuracy, sums = subject.point, subject.accuracy, subject.solution.pair_sums
    assert isinstance(point, BlockModel)
    assert sums is not None
    found = Resolvents.from_sums(nodes := accuracy.rule.nodes(point), sums)
    name, values = resolvent_set(point, subject.graph, found, nodes)
    return {
        "control_set": name,
        "controls": values,
        "energy_slope": found.slope,
        "slope_bias": accuracy.slope_bias,
    }
