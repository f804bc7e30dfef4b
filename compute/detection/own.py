"""A user's own method: how it is called, and the many ways in which it may name its groups."""

import re
from collections.abc import Collection, Iterable, Mapping
from inspect import Parameter
from typing import Any

import numpy as np

from ingest.functions.seeding import seeded
from ingest.functions.user import UserFunction
from ingest.graph import Array, Graph
from store.errors import InputError, UserError

COUNT = re.compile(r"q|((n|num|number_of)_?)?(groups|clusters|communities|blocks)")
REMEDY = "Return a label for each node, a list of sets of nodes, or an igraph clustering."


def count_parameter(function: UserFunction) -> Parameter | None:
    """The one that takes the number of groups: one with no default, or an unbound one so named."""
    variadic = Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD
    parameters = [*function.signature.parameters.values()]
    others = [
        each
        for each in parameters[1:]
        if each.kind not in variadic and each.name not in function.bound
    ]
    required = [each for each in others if each.default is Parameter.empty]
    if not parameters or parameters[0].kind >= Parameter.KEYWORD_ONLY or len(required) > 1:
        raise InputError(
            f"{function.name} must take a graph, and may take the number of groups: "
            f"def {function.name}(graph, groups). Give any other parameter a default."
        )
    return next(iter(required or (each for each in others if COUNT.fullmatch(each.name))), None)


def find(function: UserFunction, graph: Graph, q: int, rng: np.random.Generator) -> Array:
    count = count_parameter(function)
    with seeded(rng):
        if count is None:
            given = function(graph)
        elif count.kind == Parameter.POSITIONAL_ONLY:
            given = function(graph, q)
        else:
            given = function(graph, **{count.name: q})
    try:
        return as_partition(given, graph.n)
    except ValueError as error:
        raise UserError(f"{function.name} {error}. {REMEDY}") from None


def as_partition(given: Any, n: int) -> Array:
    """Groups numbered from 0. A node that no set holds is a group by itself."""
    if hasattr(given, "as_clustering"):  # igraph's dendrograms
        given = given.as_clustering()
    for name in ("membership", "labels", "labels_", "communities"):
        given = getattr(given, name, given)
    if hasattr(given, "index") and hasattr(given, "to_dict"):  # a pandas Series
        given = given.to_dict()
    if isinstance(given, Mapping) and given and all(map(_is_set, given.values())):
        given = list(given.values())
    if isinstance(given, Mapping):
        if given.keys() != set(range(n)):
            raise ValueError(f"gave a mapping whose keys are not the nodes 0 to {n - 1}")
        given = [given[node] for node in range(n)]
    if hasattr(given, "__array__"):
        return _from_labels(np.asarray(given), n)
    if not isinstance(given, Iterable) or isinstance(given, str):
        raise ValueError(f"gave {given!r:.80}")
    items = list(given)
    kinds = set(map(_is_set, items))
    if len(items) == n and all(isinstance(each, tuple) and len(each) == 2 for each in items):
        return as_partition(dict(items), n)  # n pairs could not be n groups
    if len(kinds) > 1:
        raise ValueError("gave a mix of labels and sets")
    return _from_sets(items, n) if True in kinds else _from_labels(np.array(items), n)


def _is_set(item: Any) -> bool:
    return isinstance(item, Collection) and not isinstance(item, str)


def _from_labels(labels: Array, n: int) -> Array:
    if labels.shape not in ((n,), (n, 1)):
        raise ValueError(f"gave labels of shape {labels.shape} for {n} nodes")
    if labels.dtype.kind in "fc" and (labels != labels.round()).any():
        raise ValueError("gave fractions or NaN as labels. For a vector's signs, take `v > 0`")
    if labels.dtype.kind == "O":
        if any(each is None for each in labels.flat):
            raise ValueError("gave None as a label")
        labels = labels.astype(str)
    return np.unique(labels.ravel(), return_inverse=True)[1].astype(np.int32)


def _from_sets(sets: list[Any], n: int) -> Array:
    nodes = np.array([node for each in sets for node in each] or np.empty(0, int))
    if nodes.dtype.kind not in "iu" or nodes.ndim > 1 or ((nodes < 0) | (nodes >= n)).any():
        raise ValueError(f"gave sets of something other than the nodes 0 to {n - 1}")
    if (counts := np.bincount(nodes, minlength=n)).max() > 1:
        raise ValueError(f"put node {counts.argmax()} in two groups, and groups may not overlap")
    labels = len(sets) + np.arange(n)
    labels[nodes] = np.repeat(np.arange(len(sets)), [*map(len, sets)])
    return _from_labels(labels, n)
