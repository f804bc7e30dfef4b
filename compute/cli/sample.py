"""Sample a model, or run a study."""

from typing import Annotated, Any

import typer

from compute.cli.options import (
    DryRun,
    Methods,
    Scheduler,
    Seed,
    StoreFolder,
    Switch,
    Text,
    Workers,
    add_model_options,
    option,
    store_option,
)
from ingest.models import MODELS
from ingest.models.axes import AXES
from store import DEFAULT_PATH
from store.command import command_line, typed
from store.errors import InputError, pairs, unknown
from store.files import do_without_pandas
from store.models import in_words
lazy from compute.api.study import study_outcome
lazy from compute.cli.scores import show_scores
lazy from compute.cli.spectra import show_spectra

OTHER_COMMANDS = ("network", "predict", "theory", "score", "statistic", "audit")


def sample(
    context: typer.Context,
    what: Annotated[Text, typer.Argument(metavar="[MODEL | study]", show_default=False)] = None,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME | FILE.toml]", show_default=False)
    ] = None,
    own: Annotated[
        list[str] | None, option("A parameter of your own model.", "NAME=VALUES", "--set")
    ] = None,
    axis: Annotated[Text, option("Your model's parameter to run along.", "NAME")] = None,
    baseline: Annotated[
        Text, option("Its value, or lfr's mu, where there are no groups.", "X")
    ] = None,
    measure: Annotated[
        Text,
        option(
            "What to find in each graph: degrees, extremes (of the spectrum), detection, "
            "eigenvectors, energy, or precise (the energy, with far less noise).",
            "NAME",
        ),
    ] = None,
    methods: Methods = None,
    keep_spectrum: Annotated[
        Switch, option("Store every eigenvalue.", "", "--keep-spectrum")
    ] = None,
    draw: Annotated[Switch, option("Keep a drawing of one graph a point.", "", "--draw")] = None,
    statistics: Annotated[
        list[str] | None, option("A statistic of your own.", "MODULE:FUNCTION", "--statistic")
    ] = None,
    realizations: Annotated[Text, option("Go on until each point has N graphs (100).", "N")] = None,
    add: Annotated[Text, option("Add N more graphs to each point.", "N")] = None,
    target_se: Annotated[Text, option("Go on until ΔE's standard error is at most X.", "X")] = None,
    seed: Seed = None,
    backend: Annotated[str, option("auto (a GPU if any), cpu, jax or torch.", "NAME")] = "auto",
    workers: Workers = None,
    scheduler: Scheduler = None,
    dry_run: DryRun = False,
    store: StoreFolder = DEFAULT_PATH,
    **_: Any,
) -> None:
    """Draw random graphs with groups planted in them, and measure their spectra or score methods.

    A graph has n nodes, with k edges each on average. The strength of its groups is delta, and 0
    means none. With two equal groups, they can be found in a large graph only past delta = 2√k: the
    detectability threshold. The energy is the sum of the eigenvalues' sizes, and ΔE is its mean
    less that with no groups. A point is one setting of the model, and each graph becomes a row in
    the folder of results. Rerunning a command resumes it.

    MODEL is {models}, or your own MODULE:FUNCTION. With no arguments, a small first study is run.
    VALUES is a number (5), a list (1,2,5) or a range with both ends (0:8:2).

    \b
    Examples:
    detectability run ppm --n 500 --k 5 --delta 0:8:2 --target-se 0.01
    detectability run ppm --n 2000 --k 5 --delta 0:8:1 --method bethe_hessian
    detectability run study race
    """
    settings = {
        key: value for key, value in context.params.items() if key not in ("what", "names", "own")
    }
    settings |= {"statistics": statistics or None, "methods": methods or None}
    for key, value in pairs("--set", own).items():
        if settings.get(key) is not None:
            raise InputError(f"{key} is given both by --set and by its own option. Give it once.")
        settings[key] = value
    settings = {key: value for key, value in settings.items() if value is not None}
    if what is None and settings.keys() & {"k", *AXES}:
        raise InputError("No model is named. Start with one, as in: detectability run ppm")
    study = _study(what, names or [])
    if not (statistics or methods) and study.lower() in (*MODELS, "quickstart"):
        do_without_pandas()

    outcome = study_outcome(study, {"command": command_line(), **settings})
    if not dry_run:
        _conclude(*outcome, store, bool(statistics), measure)


add_model_options(sample, at=3)
sample.__doc__ = (sample.__doc__ or "").format(
    models=", ".join(f"{name} ({in_words(name)})" for name in MODELS)
)


def _study(what: Text, names: list[str]) -> str:
    if what is None:
        return "quickstart"
    if what == "study":
        if not names:
            raise InputError("Name the study: study quickstart, or study FILE.toml.")
        what, *names = names
    elif what in OTHER_COMMANDS:
        raise InputError(f"{what} is a command of its own. Start with: detectability {what}")
    elif what.lower() not in MODELS and ":" not in what:
        raise unknown("command", what, [*MODELS, "study", *OTHER_COMMANDS])
    if names:
        raise InputError(f"Unexpected argument {names[0]!r}. Write lists with no spaces: --k 5,10.")
    return what


def _conclude(points: Any, scores: Any, store: str, has_statistics: bool, measure: Text) -> None:
    show_spectra(points)
    show_scores(scores, store)
    if has_statistics or len(scores):
        view = "statistics" if has_statistics else "detection"
    elif points["baseline"].is_null().all():
        view = "best_eigenvector" if measure == "eigenvectors" else "points"
    else:
        view = "delta_energy" if points["energy"].count() else "thresholds"
    where = store_option(store)
    print(f"Next, draw it: {typed('report')}{where} --out report.html")
    print(f'or query it:   {typed("sql")}{where} "from {view}"')
