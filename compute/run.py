"""The command `python -m compute.run`."""

import shlex
import signal
import sys
from typing import Annotated, Any

import typer

import compute
from store import DEFAULT_PATH
from store.errors import InputError, exit_with_message, unknown

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


def _option(text: str, metavar: str) -> Any:
    return typer.Option(help=text, metavar=metavar, show_default=False)


Text = str | None
Switch = bool | None


@app.command()
def main(
    what: Annotated[
        Text, typer.Argument(metavar="[ppm | regular | powerlaw | study]", show_default=False)
    ] = None,
    name: Annotated[Text, typer.Argument(metavar="[NAME | FILE.toml]", show_default=False)] = None,
    n: Annotated[Text, _option("Nodes in all; even.", "VALUES")] = None,
    k: Annotated[Text, _option("Mean degree.", "VALUES")] = None,
    delta: Annotated[Text, _option("k_aa - k_ab, from -2k to 2k.", "VALUES")] = None,
    k_ab: Annotated[Text, _option("In place of --delta: k_ab, from 0 to 2k.", "VALUES")] = None,
    c_in: Annotated[Text, _option("In place of --delta: inside degree.", "VALUES")] = None,
    c_out: Annotated[Text, _option("In place of --delta: outside degree.", "VALUES")] = None,
    gamma: Annotated[Text, _option("powerlaw: the exponent.", "VALUES")] = None,
    cutoff: Annotated[Switch, _option("powerlaw: keep s_max² < Σs (the default).", "")] = None,
    fixed_s: Annotated[Switch, _option("powerlaw: hold s fixed along a curve.", "")] = None,
    measure: Annotated[Text, _option("extremes, detection, energy or precise.", "NAME")] = None,
    realizations: Annotated[Text, _option("Append until each point has N rows (100).", "N")] = None,
    add: Annotated[Text, _option("Append N more rows to each point.", "N")] = None,
    target_se: Annotated[Text, _option("Append until ΔE's standard error is ≤ X.", "X")] = None,
    seed: Annotated[Text, _option("Same seed, same graphs. Default: a fresh one.", "S")] = None,
    backend: Annotated[str, _option("auto (a GPU if any), cpu, jax or torch.", "NAME")] = "auto",
    workers: Annotated[int | None, _option("Processes. Default: one a core or GPU.", "N")] = None,
    scheduler: Annotated[Text, _option("Run on this Dask cluster.", "ADDRESS")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan, and stop.")] = False,
    store: Annotated[str, typer.Option(help="The store's folder.", metavar="DIR")] = DEFAULT_PATH,
) -> None:
    """Sample graphs and append their spectral summaries to the store.

    With no arguments, run the quickstart study. VALUES is a number (5), a list (1,2,5) or a
    range with both ends (0:8:2). Rerunning a command resumes it.

    Example: python -m compute.run ppm --n 1000 --k 5 --delta 0:8:2 --target-se 0.01
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a batch system's Ctrl-C
    settings: dict[str, Any] = {"n": n, "k": k, "delta": delta, "k_ab": k_ab, "measure": measure}
    settings |= {"realizations": realizations, "add": add, "target_se": target_se, "seed": seed}
    settings |= {"c_in": c_in, "c_out": c_out, "gamma": gamma, "cutoff": cutoff, "fixed_s": fixed_s}
    command = shlex.join(["python", "-m", "compute.run", *sys.argv[1:]])
    with exit_with_message():
        try:
            result = compute.run_study(
                _study(what, name),
                store=store,
                backend=backend,
                workers=workers,
                scheduler=scheduler,
                dry_run=dry_run,
                command=command,
                **settings,
            )
        except KeyboardInterrupt:
            print("Stopped. Finished rows are kept; rerun the command to go on.", file=sys.stderr)
            raise typer.Exit(130) from None
        if not dry_run:
            _conclude(result, store)


def _study(what: Text, name: Text) -> str:
    from ingest.models import MODELS  # here, so that --help does not wait for Numba

    if what is None:
        return "quickstart"
    if what == "study":
        if name is None:
            raise InputError("Name the study: study quickstart, or study FILE.toml.")
        return name
    if what not in MODELS:
        raise unknown("command", what, [*MODELS, "study"])
    if name is not None:
        raise InputError(f"Unexpected argument {name!r}. Write lists with no spaces: --k 5,10.")
    return what


def _conclude(result: Any, store: str) -> None:
    from compute.display import show_result

    show_result(result)
    where = "" if store == DEFAULT_PATH else f" --store {shlex.quote(store)}"
    print(f"\nNext, draw it: python -m reports{where} --out report.html")
    view = "delta_energy" if result["energy"].count() else "thresholds"
    print(f'or query it:   python -m queries{where} "from {view}"')


if __name__ == "__main__":
    app(prog_name="python -m compute.run")
