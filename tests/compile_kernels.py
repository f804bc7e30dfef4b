"""Compile the common kernels once, so that the test processes need not each do it."""

import tempfile

import networkx as nx

import compute
from compute.execution import placement

placement.QUICK_SECONDS = 1e9  # all in this process

with tempfile.TemporaryDirectory() as store:
    for model, settings in [
        ("ppm", {"n": 120, "k": [3, 5]}),
        ("ppm", {"n": 200, "k": 5, "measure": "detection"}),
        ("sbm", {"n": 200, "k": 8, "q": 6, "methods": "belief_propagation,non_backtracking"}),
        ("ppm", {"n": 200, "k": 5, "methods": "belief_propagation,non_backtracking,laplacian"}),
        ("dcsbm", {"n": 120, "k": 5, "gamma": 2.5}),
        ("regular", {"n": 200, "k": 6, "measure": "extremes"}),
        ("powerlaw", {"n": 200, "k": 8, "gamma": 2.5, "measure": "extremes"}),
    ]:
        compute.run_study(model, delta=4, realizations=1, store=store, quiet=True, **settings)
    compute.run_study("lfr", n=300, k=8, mu=0.2, measure="degrees", store=store, quiet=True)
    for graph in (
        nx.karate_club_graph(),
        nx.davis_southern_women_graph(),
        nx.grid_graph([9, 9, 9]),
    ):
        compute.run_network(graph, nulls=1, store=store, quiet=True)
compute.graph_energy(nx.gnm_random_graph(1000, 3000, 1), method="stochastic", rtol=0.01)
