"""graph-tool's side of a comparison. It cannot be installed with pip, so another Python runs this.

micromamba create -p DIR -c conda-forge graph-tool-base    # then: --graph-tool DIR/bin/python
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np


def fit(python: str, graph: Any, way: str, affinity: Any = 0) -> tuple[np.ndarray, float]:
    """The groups that it finds, and its seconds on one core."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "graph.npz"
        np.savez(path, n=graph.n, edges=graph.edge_list[0], affinity=affinity)
        one_thread = os.environ | {"OMP_NUM_THREADS": "1"}
        subprocess.run(
            [python, "-I", "-W", "ignore", __file__, way, path], check=True, env=one_thread
        )
        with np.load(path) as result:
            return result["groups"], float(result["seconds"])


def main(way: str, path: str) -> None:
    import graph_tool.all as gt

    given, g = np.load(path), gt.Graph(directed=False)
    g.add_vertex(int(given["n"]))
    g.add_edge_list(given["edges"])
    gt.seed_rng(1)
    np.random.seed(1)
    start = time.perf_counter()
    if way == "belief_propagation":
        state = gt.EMBlockState(g, len(given["affinity"]))
        state.prs[:], state.wr[:] = given["affinity"], 1 / len(given["affinity"])
        state.e_iter(max_iter=1000, epsilon=1e-3)
        groups = state.get_MAP().a
    elif way == "planted":
        groups = gt.minimize_blockmodel_dl(g, state=gt.PPBlockState).get_blocks().a
    else:
        groups = gt.minimize_blockmodel_dl(g).get_blocks().a
    seconds = time.perf_counter() - start
    np.savez(path, groups=np.unique(groups, return_inverse=True)[1], seconds=seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
