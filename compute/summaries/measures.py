"""A measure is a list of summaries. What they need decides how a graph is solved."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from compute.controls.resolvent import pair_sums
from compute.planning.accuracy import Accuracy
from compute.solvers import choice, sparse
from compute.solvers.solution import Solution
from compute.summaries.alignment import alignment
from compute.summaries.base import Need, Row, Subject, Summary
from compute.summaries.controls import degree_controls, has_controls, resolvent_controls
from compute.summaries.degrees import degrees, group_degrees, mixing
from compute.summaries.eigenvalues import energy, extremes, histogram, spectrum
from compute.summaries.eigenvectors import WHOLE_NODES, eigenvectors
from compute.summaries.nodes import nodes
from compute.summaries.overlaps import overlap_of
from compute.summaries.structure import structure
from ingest.graph import Graph
from ingest.models import Model
from ingest.models.blocks import BlockModel
from store.errors import unknown
from store.schema import Columns


@dataclass(frozen=True)
class Measure:
    name: str
    summaries: tuple[Summary, ...]

    @cached_property
    def needs(self) -> Need:
        return max(each.needs for each in self.summaries)

    @cached_property
    def columns(self) -> Columns:
        return {name: kind for each in self.summaries for name, kind in each.columns.items()}

    @property
    def has_energy(self) -> bool:
        return self.needs >= Need.ENERGY

    @property
    def has_slope(self) -> bool:
        return self.needs >= Need.RESOLVENTS

    @property
    def has_spectrum(self) -> bool:
        return spectrum in self.summaries

    def with_spectrum(self) -> Measure:
        return replace(self, summaries=(*self.summaries, spectrum))

    def is_dense(self, point: Model) -> bool:
        """Whether it takes a dense matrix. Otherwise any energy is estimated."""
        small = self.has_energy and point.n <= point.exact_nodes
        small |= eigenvectors in self.summaries and point.n <= WHOLE_NODES
        return small or self.has_slope or self.has_spectrum

    def solve(self, graph: Graph, point: Model, accuracy: Accuracy) -> Solution:
        """On the CPU. The sparse solver chooses its own precision."""
        if self.needs is Need.NOTHING:
            return Solution("float64", (math.nan,) * 3, None)
        if not self.is_dense(point):
            return choice.estimated(graph) if self.has_energy else sparse.solve(graph)
        precision = accuracy.precision
        found = choice.whole_spectrum(graph, precision, point.mean_strength, self.has_spectrum)
        if not self.has_slope:
            return found
        assert isinstance(point, BlockModel)
        in_y = accuracy.rule.nodes(point)
        sums = pair_sums(point.runs, graph.adjacency, found.extremes[0], in_y, precision)
        return replace(found, pair_sums=sums)

    def row(self, subject: Subject) -> Row:
        row: Row = {}
        for each in self.summaries:
            if each.applies(subject.point):
                row |= each(subject)
        numbers = [value for value in row.values() if isinstance(value, float)]
        if not all(map(math.isfinite, numbers + row.get("controls", []))):
            raise np.linalg.LinAlgError("a result is not finite")
        return row

    def of(self, graph: Graph, point: Model, accuracy: Accuracy, realization: int = 0) -> Row:
        """Solve a graph on the CPU, and summarize it."""
        solution = self.solve(graph, point, accuracy)
        return self.row(Subject(graph, solution, point, realization, accuracy))

    def __reduce__(self) -> tuple[object, ...]:
        """A worker has the same measures, so only the name travels."""
        return measure_named, (self.name, self.has_spectrum)


USUAL_METHODS = "modularity", "bethe_hessian"  # that the measure `detection` scores
COUNTED = (degrees, group_degrees, mixing)
ALWAYS = (*COUNTED, extremes, alignment)
SPECTRAL = (*ALWAYS, energy, histogram, overlap_of("modularity"), nodes, structure)

# A name enters each row's key, and so its random stream. Summaries can be added under it.
DEGREES = Measure("degrees", COUNTED)
EXTREMES = Measure("extremes", (*ALWAYS, overlap_of("modularity", most_groups=2), nodes, structure))
DETECTION = Measure("detection", (*ALWAYS, *map(overlap_of, USUAL_METHODS), nodes))
EIGENVECTORS = Measure("eigenvectors", (*COUNTED, eigenvectors))
ENERGY = Measure("energy", (*SPECTRAL, degree_controls))
PRECISE = Measure("precise", (*SPECTRAL, resolvent_controls))
MEASURES = {
    each.name: each for each in (DEGREES, EXTREMES, DETECTION, EIGENVECTORS, ENERGY, PRECISE)
}


def measure_named(name: str, keep_spectrum: bool = False) -> Measure:
    if name not in MEASURES:
        raise unknown("measure", name, MEASURES)
    return MEASURES[name].with_spectrum() if keep_spectrum else MEASURES[name]


def default_measure(point: Model) -> Measure:
    """The fullest that takes no more than a few minutes a graph, or is of use without controls."""
    if has_controls(point):
        return PRECISE if point.n <= 10_000 else EXTREMES
    return ENERGY if point.n <= 4096 else EXTREMES
