"""The Python functions in a real Jupyter kernel, which by default has no widgets."""

from jupyter_client.manager import KernelManager

CELLS = [
    "import sys; sys.modules['ipywidgets'] = None",
    "import compute, networkx as nx, queries, reports",
    "compute.run_study('ppm', n=20, k=3, delta=2, realizations=4)",
    "compute.run_network(nx.karate_club_graph(), 'club', nulls=3)",
    "def ring(rng, n):\n    return nx.cycle_graph(n)",
    "first = compute.run_study(ring, n=9, realizations=2, workers=1)['curve'][0]",
    "def ring(rng, n):  # again\n\n    return nx.cycle_graph(n)",
    "assert compute.run_study(ring, n=9, realizations=2)['curve'][0] == first",
    "queries.connect().sql('from points').pl()",
    "reports.delta_energy()",
]


def test_a_notebook(tmp_path, root, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(root))
    manager, shown = KernelManager(transport="ipc", ip=str(tmp_path / "k")), []
    manager.start_kernel(cwd=tmp_path)
    client = manager.client()
    client.start_channels()
    try:
        for cell in CELLS:
            reply = client.execute_interactive(cell, output_hook=shown.append, timeout=200)
            assert reply["content"]["status"] == "ok", reply["content"]
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert "Warning" not in str(shown)
    assert "vega" in str([each for each in shown if each["msg_type"] == "execute_result"][-1])
