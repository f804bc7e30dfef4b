"""Dask against the local pool: the same command, on the same cores."""

import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import distributed
import typer

from benchmarks import command
from compute import machine


@dataclass(frozen=True)
class Loopback:
    address: str
    scheduler: subprocess.Popen[bytes]
    workers: list[subprocess.Popen[bytes]]


@contextmanager
def loopback(workers: int) -> Iterator[Loopback]:
    """A real `dask scheduler` and `dask worker` processes, which only this machine can reach."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())

        def dask(options: str) -> subprocess.Popen[bytes]:
            local = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *f"{options} {local}".split()],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=folder,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        scheduler = dask(f"scheduler --port {port}")
        started = [dask(f"worker {address} --nthreads 1 --no-nanny") for _ in range(workers)]
        with distributed.Client(address, timeout=60) as client:
            if workers:
                client.wait_for_workers(workers, timeout=60)
        yield Loopback(address, scheduler, started)


def main(seconds: float = 60) -> None:
    """--seconds is the length of each run. Start-up is included, with the cluster already up."""
    cores = machine.usable_cores()
    for n, measure in ((1000, "precise"), (500, "energy")):
        options = f"ppm --n {n} --k 5 --delta 0:8:2 --measure {measure} --backend cpu"
        trial = command.net_of_start_up(options, 4 * 10**10 // n**3, cores)
        options += f" --realizations {round(seconds * trial.graphs / trial.seconds / 5)}"
        local = command.run(options).seconds
        with loopback(cores) as cluster:
            dask = command.run(f"{options} --scheduler {cluster.address}").seconds
        print(f"n={n} {measure}: local {local:.1f} s, Dask {dask:.1f} s, {dask / local - 1:+.1%}")


if __name__ == "__main__":
    typer.run(main)
