"""Choose the workers for a run, and which tasks each kind gets."""

import math
from collections.abc import Callable
from typing import Any

from compute import machine
from compute.execution.discovery import BACKENDS, Site, survey
from compute.execution.local import Cores, Devices, ThisProcess
from compute.execution.pipeline import fits
from compute.execution.tasks import Task
from compute.execution.workers import Workers
from compute.planning import cost
from compute.solvers.device.backend import LIBRARIES, installed, require_installed
from compute.solvers.device.driver import visible_gpus
from compute.studies import values
from store.errors import InputError, unknown
lazy from compute.execution.cluster import Cluster

MAX_WORKERS = 4096
QUICK_SECONDS = 1  # of work, which is about what starting the workers takes
DEVICE_SECONDS = 30  # the same for a GPU, with its compiling and its trial graphs


class Placement:
    """Checks its options at once, and starts nothing until `prepare`."""

    def __init__(self, backend: str, workers: int | None, scheduler: Any) -> None:
        if backend not in BACKENDS:
            raise unknown("back end", backend, BACKENDS)
        if scheduler is None:
            if backend in LIBRARIES:
                require_installed(backend)
        elif workers is not None:
            raise InputError("workers and scheduler cannot be combined. A cluster brings its own.")
        elif not installed("distributed"):
            raise InputError(
                "A cluster needs Dask. In the toolkit's folder, pip install '.[dask]'."
            )
        self._backend, self._scheduler = backend, scheduler
        self._count = None if workers is None else values.whole("workers", workers, 1, MAX_WORKERS)
        self._cluster: Workers | None = None
        self._devices: Workers | None = None
        self._here: Workers | None = None
        self._cores: Workers = Cores(1)

    def prepare(self, plan: list[Task], wait: bool, say: Callable[[str], None]) -> None:
        """Find workers for a plan like this one, or refuse it. `wait` is for an empty cluster."""
        if self._scheduler is not None:
            self._cluster = cluster = Cluster(self._scheduler, self._backend)
            if wait and not cluster.count():
                say("Waiting for a worker to join the cluster.")
            if wait or cluster.count():
                cluster.survey()
            site = cluster.site
            _require_room(plan, site)
        else:
            site = self._cores.site
            _require_room(plan, site)
            useful = min(
                int(site.host_bytes // max(map(cost.worker_bytes, plan))),
                sum(len(task.realizations) for task in plan),
            )
            self._cores = Cores(min(self._count or machine.usable_cores(), useful))
            if self._count is None:
                self._here = ThisProcess(site)
            if suited := [task for task in plan if fits(task, math.inf)]:
                site = self._find_devices(suited, self._count and min(self._count, useful))

        if site.advice:
            say(site.advice)
        wanted = site.device_bytes or self._backend in LIBRARIES
        if wanted and not all(fits(task, site.device_bytes or math.inf) for task in plan):
            say(
                "A device takes only energy and precise, for block models that fit in its memory. "
                "The rest will run on the CPU cores."
            )

    def _find_devices(self, plan: list[Task], count: int | None) -> Site:
        hopeful = self._backend == "auto" and visible_gpus() and any(map(installed, LIBRARIES))
        if self._backend not in LIBRARIES and not hopeful:
            return survey(self._backend)
        if hopeful and sum(map(cost.seconds, plan)) / self._cores.count() < DEVICE_SECONDS:
            return self._cores.site
        devices = Devices(self._backend, count)
        if devices.backend == "cpu":
            devices.close()
        else:
            self._devices = devices
            devices.fill(plan, count)
            # One GPU may equal only a dozen cores, so `auto` also uses those that no GPU needs.
            spare = min(machine.usable_cores() - devices.count(), self._cores.count())
            if self._backend == "auto" and self._count is None and spare > 0:
                devices.helpers = Cores(spare)
        return devices.site

    def share(self, plan: list[Task]) -> dict[Workers, list[Task]]:
        shares: dict[Workers, list[Task]] = {}
        quick = sum(map(cost.seconds, plan)) < QUICK_SECONDS
        cores = self._here if self._here and quick else self._cores
        for task in plan:
            on_device = self._devices is not None and fits(task, self._devices.site.device_bytes)
            workers = self._cluster or (self._devices if on_device else None) or cores
            shares.setdefault(workers, []).append(task)
        return shares

    def close(self) -> None:
        for workers in filter(None, (self._cluster, self._devices)):
            workers.close()


def _require_room(plan: list[Task], site: Site) -> None:
    for point, dense, extra in {(task.point, task.dense, task.extra) for task in plan}:
        machine.require_room(point.n, point.mean_degree, site.host_bytes, dense)
        if extra and (needed := extra.bytes(point)) > site.host_bytes:
            raise InputError(
                f"The {extra.title} needs {needed / 1e9:,.1f} GB on {point.curve}, and "
                f"{site.host_bytes / 1e9:.1f} GB of memory is free. Use fewer nodes or groups."
            )
