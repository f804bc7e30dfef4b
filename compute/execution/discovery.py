"""Find out what a worker has to compute on."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from compute import machine
from compute.execution.pipeline import pipeline
from compute.solvers.device.backend import LIBRARIES, installed
from compute.solvers.device.driver import visible_gpus
from store.errors import InputError

BACKENDS = ("auto", "cpu", *LIBRARIES)


@dataclass(frozen=True)
class Site:
    """A worker's back end and hardware."""

    backend: str
    hardware: str
    host_bytes: float
    device_bytes: float = 0
    gpu: str | None = None
    advice: str = ""


@cache
def resolve(backend: str) -> str:
    """What `auto` means in this process."""
    if backend != "auto":
        return backend
    for name in filter(installed, LIBRARIES) if visible_gpus() else ():
        with suppress(InputError):  # `survey` then gives advice
            if pipeline(name).backend.gpu:
                return name
    return "cpu"


def survey(backend: str) -> Site:
    """Call this in a worker: it may start the GPU's runtime, which stays until the process ends."""
    name, host = resolve(backend), machine.usable_memory()
    if name == "cpu":
        unused = backend == "auto" and visible_gpus()
        return Site(name, machine.describe(), host, advice=_advice(LIBRARIES) if unused else "")
    found = pipeline(name)
    gpu = found.backend.gpu
    hardware = ", ".join(filter(None, (gpu, machine.describe())))
    advice = _advice([name]) if not gpu and visible_gpus() else ""
    return Site(name, hardware, host, found.free_bytes, gpu, advice)


def _advice(names: Collection[str]) -> str:
    commands = " or ".join(f"pip install '.[{name}]'" for name in names)
    builds = " and ".join(filter(installed, names))
    cause = f"the installed {builds} cannot use it" if builds else "no back end for it is installed"
    remedy = (
        "install a CUDA build that suits your driver"
        if builds
        else f"run {commands} in the toolkit's folder"
    )
    return f"There is a GPU, but {cause}. To use it, {remedy}."
