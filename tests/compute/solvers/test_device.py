"""Both back ends, on the CPU device and, where there is one, on the GPU."""

import ctypes
import os
import time
from dataclasses import replace

import numpy as np
import pytest

import compute
import queries
from benchmarks import six_nodes
from compute.controls.resolvent import Resolvents
from compute.execution import discovery, local, placement
from compute.execution.agreement import disagreement
from compute.execution.pipeline import Pipeline, graph_bytes
from compute.execution.tasks import Task, run_task
from compute.planning.accuracy import choose_accuracy
from compute.solvers.device import algebra, batch, householder
from compute.solvers.device.backend import LIBRARIES, load
from compute.summaries.measures import MEASURES
from ingest.models.ppm import PlantedPartition
from ingest.rows import point_on
from store import InputError
from store.errors import RunError

PLACES = [
    pytest.param((name, gpu), id=f"{name}-{'gpu' if gpu else 'cpu'}", marks=[pytest.mark.gpu] * gpu)
    for name in LIBRARIES
    for gpu in (False, True)
]


@pytest.fixture(params=PLACES)
def pipeline(request):
    name, gpu = request.param
    pytest.importorskip(name)
    if bool(load(name).gpu) != gpu:
        pytest.skip(f"{name} is not on {'a GPU' if gpu else 'the CPU device'}")
    return Pipeline(load(name), 2**30)


def task_of(n=100, k=5, delta=4, measure="precise", graphs=8, sought_error=1):
    point = PlantedPartition(n, k, delta)
    return Task(point, MEASURES[measure], 1, range(graphs), choose_accuracy(point, sought_error))


def assert_agrees(task, rows):
    assert rows["realization"].to_pylist() == list(task.realizations)
    assert {name: share for name, share in disagreement(task, rows).items() if share > 1} == {}


@pytest.mark.parametrize(
    "task",
    [
        task_of(),
        task_of(measure="energy", graphs=5),
        task_of(delta=10),
        task_of(delta=-10),
        task_of(sought_error=1e-6),
        task_of(n=200, k=40, delta=30),
        task_of(n=126, k=0.5, delta=0.5),
        replace(task_of(), measure=MEASURES["energy"].with_spectrum()),
    ],
    ids=["precise", "energy", "split", "bipartite", "float64", "dense", "forest", "spectrum"],
)
def test_rows_match_the_cpu_path(pipeline, task):
    rows, ours = pipeline.run([task], "run"), run_task(task, "run")
    assert_agrees(task, rows)
    assert set(rows["backend"].to_pylist()) == {pipeline.backend.name}
    for name in ("curve", "delta", "seed", "edges", "control_set", "ds_means", "slope_bias"):
        assert rows[name] == ours[name]


@pytest.mark.parametrize(("k", "delta"), [(0.3, 0), (3, 6)], ids=["edgeless", "twin cliques"])
def test_degenerate_graphs_are_right_too(pipeline, k, delta):
    task = task_of(n=8, k=k, delta=delta, graphs=16)
    assert_agrees(task, pipeline.run([task], "run"))


def test_on_six_nodes_the_controls_and_the_slope_are_exact(pipeline):
    task, graphs = task_of(n=6, k=2, delta=1), six_nodes.graphs()
    size, rule, backend = len(graphs), task.accuracy.rule, pipeline.backend
    every = batch.Batch([task.point] * size, graphs, size, "float64", rule)
    with backend.exact():
        edges = algebra.Edges(*map(backend.put, batch.pack(task.point, graphs, size)))
        sums = batch._pair_sums(backend, every, edges, lambda_1=5)
    found = [Resolvents.from_sums(rule.nodes(task.point), each) for each in sums]
    probabilities = six_nodes.probabilities(task.point)
    assert probabilities @ [each.slope for each in found] == pytest.approx(
        six_nodes.slope(task.point), abs=1e-6
    )
    middle = slice(8, 24)
    controls = [
        [*each.toggle[middle], *each.signed[middle], *each.cavity[middle]] for each in found
    ]
    assert np.abs(probabilities @ controls).max() < 1e-8


@pytest.mark.parametrize(("k", "delta"), [(5, 4), (40, 30)])
@pytest.mark.slow
def test_rounding_shifts_the_estimates_by_less_than_the_stored_bounds(pipeline, k, delta):
    task = task_of(n=200, k=k, delta=delta, graphs=128)
    ours = pipeline.run([task], "run")
    exact = run_task(replace(task, accuracy=replace(task.accuracy, precision="float64")), "run")
    for column, bound in (("energy", "energy_bias"), ("energy_slope", "slope_bias")):
        found, expected = (
            np.linalg.lstsq([[1, *each] for each in rows["controls"].to_pylist()], rows[column])[0][
                0
            ]
            for rows in (ours, exact)
        )
        assert abs(found - expected) < ours[bound][0].as_py()


def test_a_curve_shares_one_shape():
    shapes = {
        batch.pack(point, [point.realize("energy", 0, each) for each in range(count)], 8).shape
        for count, point in ((8, PlantedPartition(100, 5, 0)), (3, PlantedPartition(100, 5, 9)))
    }
    assert len(shapes) == 1


def test_a_batch_spans_the_points_of_a_curve(pipeline, monkeypatch):
    solve, sizes = batch.solve, []
    monkeypatch.setattr(batch, "solve", lambda *x: sizes.append(len(x[1].graphs)) or solve(*x))
    tasks = [task_of(delta=delta, graphs=4) for delta in (-3, 0, 4, 7)]
    rows = pipeline.run(tasks, "run")
    assert sizes[0] == 16
    for at, task in enumerate(tasks):
        assert_agrees(task, rows[4 * at : 4 * at + 4])


def test_a_batch_is_halved_until_it_fits(pipeline, monkeypatch):
    solve, tried = batch.solve, []

    def cramped(backend, chunk, turn):
        tried.append(chunk.size)
        if chunk.size > 8:
            raise RuntimeError("CUDA error: out of memory")
        return solve(backend, chunk, turn)

    monkeypatch.setattr(batch, "solve", cramped)
    monkeypatch.setattr("compute.execution.pipeline.MOST_GRAPHS", 32)
    task = task_of(graphs=32)
    assert_agrees(task, pipeline.run([task], "run"))
    assert tried[:6] == [32, 16, 8, 8, 8, 8]
    tried.clear()
    pipeline.run([task], "run")
    assert tried[0] == 8
    monkeypatch.setattr("compute.execution.pipeline.SHORTAGE_SECONDS", 0)
    tried.clear()
    pipeline.run([task], "run")
    assert tried[0] == 32


def test_a_gpu_that_is_slightly_off_stores_nothing(pipeline, monkeypatch):
    solve = batch.solve

    def biased(*given):
        return [
            replace(each, energy=replace(each.energy, value=each.energy.value * (1 + 3e-7)))
            for each in solve(*given)
        ]

    pipeline.vouch(task_of())
    monkeypatch.setattr(batch, "solve", biased)
    with pytest.raises(RunError, match="disagrees with the CPU on mean energy"):
        Pipeline(pipeline.backend, 2**30).vouch(task_of())


def test_a_failing_solver_is_found_at_the_start_and_survived_later(pipeline, monkeypatch):
    def broken(*given):
        raise RuntimeError("cuSolver internal error")

    monkeypatch.setattr(batch, "solve", broken)
    assert set(pipeline.run([task_of(graphs=2)], "run")["backend"].to_pylist()) == {"cpu"}
    monkeypatch.setattr(pipeline.backend.xp.linalg, "cholesky", broken)
    with pytest.raises(InputError, match=r"could not start.*cuSolver"):
        load.__wrapped__(pipeline.backend.name)


def test_batches_follow_the_free_memory(pipeline):
    task = task_of()
    sizes = [
        Pipeline(pipeline.backend, int(room * graph_bytes(task))).batch_size(task)
        for room in (0.5, 1, 11)
    ]
    assert sizes == [0, 1, 8]
    assert set(Pipeline(pipeline.backend, 0).run([task], "run")["backend"].to_pylist()) == {"cpu"}


@pytest.mark.parametrize("fault", [np.nan, 1.001])
def test_a_bad_solution_is_redone_in_float64(pipeline, monkeypatch, fault):
    entries = householder.entries

    def faulty(*given):
        d, e = entries(*given)
        e[0] *= fault
        return d, e

    monkeypatch.setattr(householder, "entries", faulty)
    rows = pipeline.run([task := task_of()], "run")
    assert_agrees(task, rows)
    assert rows["precision"].to_pylist()[:2] == ["float64", "float32"]
    assert rows["backend"].to_pylist()[:2] == ["cpu", pipeline.backend.name]


@pytest.mark.slow
def test_a_whole_run_gives_the_cpu_paths_store(pipeline, computed, tmp_path):
    name = pipeline.backend.name
    settings = {"n": 120, "k": 5, "delta": "0:8:2", "realizations": 40, "seed": 1}
    compute.run_study("ppm", store=tmp_path, backend=name, quiet=True, **settings)
    assert queries.sql("select backend from runs", tmp_path).rows() == [(name,)]
    for text, tolerance in (
        ("select delta, realization, edges from realizations where k = 5 order by all", 0),
        ("select delta_energy, delta_energy_se from delta_energy where k = 5", 1e-4),
        ("select p_value, alarm::int from control_audit where k = 5", 1e-3),
    ):
        ours, theirs = (queries.sql(text, store).to_numpy() for store in (tmp_path, computed))
        assert ours == pytest.approx(theirs, abs=tolerance)


def test_a_back_end_that_cannot_start_gets_one_line(python, monkeypatch):
    pytest.importorskip("jax")
    monkeypatch.setenv("JAX_PLATFORMS", "nonesuch")
    options = "--n=20", "--k=2", "--delta=1", "--backend=jax"
    assert "could not start" in python("-m", "compute.run", "ppm", *options, status=2).stderr


class TestChoosing:
    """What the plan says, on a made-up machine."""

    @pytest.fixture
    def plan(self, tmp_path, capsys):
        def dry_run(**settings):
            settings = {"n": 100, "k": 5, "delta": 0} | settings
            compute.run_study("ppm", store=tmp_path, dry_run=True, **settings)
            return capsys.readouterr().err

        return dry_run

    @pytest.fixture
    def two_gpus(self, monkeypatch):
        class Driver:
            def cuInit(self, flags):
                return 0

            def cuDeviceGetCount(self, count):
                count._obj.value = 2
                return 0

        real = ctypes.CDLL
        monkeypatch.setattr(
            ctypes, "CDLL", lambda name, **how: Driver() if "cuda" in name else real(name, **how)
        )
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,5")
        discovery.resolve.cache_clear()
        yield
        discovery.resolve.cache_clear()

    @pytest.fixture
    def usable(self, two_gpus, monkeypatch):
        site = discovery.Site("torch", "made up", 10**10, 10**9, "Made-up GPU")
        monkeypatch.setattr(placement, "DEVICE_SECONDS", 0)
        monkeypatch.setattr(
            local, "survey", lambda name: discovery.survey(name) if name == "cpu" else site
        )

    def test_a_gpu_with_no_extra_gets_advice(self, plan, two_gpus, monkeypatch):
        for module in (discovery, placement):
            monkeypatch.setattr(module, "installed", lambda name: False)
        text = plan()
        assert "pip install '.[jax]' or pip install '.[torch]'" in text
        assert "CPU worker" in text

    def test_auto_takes_the_gpus_and_leaves_what_does_not_fit_to_the_cores(self, plan, usable):
        lines = plan(n=[100, 4000]).splitlines()
        assert "run on the CPU cores" in lines[0]
        assert lines[2].startswith("2 GPU workers with torch (Made-up GPU")
        assert lines[3].startswith("planted partition, n = 4000")
        assert "CPU worker" in lines[4]

    def test_auto_starts_no_gpu_for_a_short_job(self, plan, usable, monkeypatch):
        monkeypatch.setattr(placement, "DEVICE_SECONDS", 30)
        assert "GPU" not in plan()
        assert "GPU worker" in plan(n=1000, realizations=10**6)

    def test_each_worker_sees_its_own_gpu(self, usable):
        workers = local.Devices("auto", None)
        futures = [
            workers.submit(lambda: (time.sleep(1), os.environ["CUDA_VISIBLE_DEVICES"]))
            for _ in range(2)
        ]
        assert {future.result()[1] for future in futures} == {"3", "5"}
        workers.close()

    def test_auto_shares_the_work_with_the_spare_cores(self, usable, monkeypatch, tmp_path):
        pytest.importorskip("torch")
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3")
        monkeypatch.setattr("compute.machine.usable_cores", lambda: 3)
        settings = {"n": 100, "k": 5, "delta": [0, 4], "realizations": 60, "seed": 1}
        compute.run_study("ppm", store=tmp_path, quiet=True, **settings)
        text = "select count(*), count(distinct (delta, realization)), count(distinct backend)"
        assert queries.sql(f"{text} from realizations", tmp_path).row(0) == (120, 120, 2)

    def test_a_gpu_that_fails_its_test_is_left_out(self, two_gpus, monkeypatch):
        def survey(name):
            works = os.environ["CUDA_VISIBLE_DEVICES"] == "5"
            return discovery.Site("torch" if works else "cpu", "", 10**10, 10**9, "GPU" * works)

        monkeypatch.setattr(local, "survey", survey)
        workers = local.Devices("auto", None)
        assert (workers.count(), workers.backend) == (1, "torch")
        assert "GPU 3 failed" in workers.site.advice
        assert workers.submit(os.getenv, "CUDA_VISIBLE_DEVICES").result() == "5"
        workers.close()

    def test_a_missing_or_unknown_back_end_is_refused(self, plan, monkeypatch):
        with pytest.raises(InputError, match="Did you mean 'torch'"):
            plan(backend="pytorch")
        monkeypatch.setattr("compute.solvers.device.backend.installed", lambda name: False)
        with pytest.raises(InputError, match=r"pip install '.\[jax\]'"):
            plan(backend="jax")


@pytest.mark.parametrize("name", LIBRARIES)
@pytest.mark.slow
def test_the_gpu_benchmark_needs_few_libraries(python, root, name):
    pytest.importorskip(name)
    barred = "duckdb", "polars", "altair", "distributed"
    code = f"""
import runpy, sys
sys.modules.update(dict.fromkeys({barred}))
sys.argv.pop(0)
runpy.run_path(sys.argv[0], run_name="__main__")
"""
    options = "--sizes", 64, "--seconds", 0, "--backend", name
    assert python("-c", code, root / "benchmarks" / "gpu.py", *options).stdout.count(": ok.") == 2


@pytest.mark.parametrize("curve", ["sbm n=90 k=8 q=3", "dcsbm n=90 k=5 gamma=2.2"])
def test_block_models_match_the_cpu_path(pipeline, curve):
    point = point_on(curve, 6)
    task = Task(point, MEASURES["precise"], 1, range(8), choose_accuracy(point, 1))
    assert_agrees(task, rows := pipeline.run([task], "run"))
    assert set(rows["backend"].to_pylist()) == {pipeline.backend.name}
