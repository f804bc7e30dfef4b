"""Small classic networks from networkx's own data, named as `example:karate`."""

from typing import Any

lazy import networkx as nx

from store.errors import unknown

PREFIX = "example:"
GENERATORS = {
    "karate": "karate_club_graph",  # Zachary, 1977
    "les-miserables": "les_miserables_graph",  # Knuth, 1993
    "florentine": "florentine_families_graph",  # Breiger and Pattison, 1986
    "southern-women": "davis_southern_women_graph",  # Davis, Gardner and Gardner, 1941
}


def example_graph(name: str) -> Any:
    if name not in GENERATORS:
        raise unknown("example", PREFIX + name, (PREFIX + each for each in GENERATORS))
    return getattr(nx, GENERATORS[name])()
