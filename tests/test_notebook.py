"""The manual's notebook and more, in a real Jupyter kernel, which by default has no widgets."""

import json

from jupyter_client.manager import KernelManager

CELLS = [
    "import sys; sys.modules['ipywidgets'] = None",
    "import compute, networkx as nx, queries, reports",
    "compute.run_study('ppm', n=20, k=3, delta=2, realizations=4)",
    "def ring(rng, n):\n    return nx.cycle_graph(n)",
    "first = compute.run_study(ring, n=9, realizations=2, workers=1)['curve'][0]",
    "def ring(rng, n):  # again\n\n    return nx.cycle_graph(n)",
    "assert compute.run_study(ring, n=9, realizations=2)['curve'][0] == first",
    "queries.connect().sql('from points').pl()",
]


def test_a_notebook(tmp_path, root, monkeypatch):
    cells = json.loads((root / "docs/tour.ipynb").read_text("utf-8"))["cells"]
    tour = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    monkeypatch.setenv("PYTHONPATH", str(root))
    manager, shown = KernelManager(transport="ipc", ip=str(tmp_path / "k")), []
    manager.start_kernel(cwd=tmp_path)
    client = manager.client()
    client.start_channels()
    try:
        for cell in CELLS + tour:
            reply = client.execute_interactive(cell, output_hook=shown.append, timeout=200)
            assert reply["content"]["status"] == "ok", reply["content"]
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert "Warning" not in str(shown)
    results = [str(each) for each in shown if each["msg_type"] == "execute_result"]
    assert sum("vega" in each for each in results) == 3
    assert "The network divides into 2 groups" in "".join(results)
    assert "walktrap" in (tmp_path / "tour.html").read_text("utf-8")
