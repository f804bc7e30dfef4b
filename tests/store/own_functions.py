"""The functions whose rows are in `version-1-own`, as the first release stored them."""

import networkx as nx
import numpy as np

DEGREE = 4


def ring(rng, n, delta):
    return nx.watts_strogatz_graph(n, DEGREE, delta, seed=rng), np.arange(n) >= n // 2


def cubic(rng, n):
    return nx.random_regular_graph(3, n, seed=rng)


def sparse(rng, n, p):
    return nx.gnp_random_graph(n, p, seed=rng)


def triangles(graph):
    return (graph.adjacency @ graph.adjacency * graph.adjacency).sum() / 6
