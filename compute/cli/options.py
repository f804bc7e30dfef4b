"""What the commands share."""

import inspect
import shlex
from collections.abc import Callable
from typing import Annotated, Any

import typer

from ingest.models import MODELS, owners
from ingest.models.axes import AXES
from store import DEFAULT_PATH

Text = str | None
Switch = bool | None


def option(text: str, metavar: str = "", *names: str) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, show_default=False)


Seed = Annotated[Text, option("Same seed, same graphs. Default: a fresh one.", "S")]
Workers = Annotated[int | None, option("Processes. Default: one a core.", "N")]
Scheduler = Annotated[Text, option("Run on this Dask cluster.", "ADDRESS")]
DryRun = Annotated[bool, option("Show the plan, and stop.", "", "--dry-run")]
StoreFolder = Annotated[str, typer.Option(help="The folder of results.", metavar="DIR")]
Methods = Annotated[
    list[str] | None,
    option("Methods to score, such as belief_propagation or MODULE:FUNCTION.", "A,B", "--method"),
]
Models = Annotated[
    list[str] | None, option("The function of a model of your own.", "MODULE:FUNCTION", "--model")
]


def store_option(store: str) -> str:
    """For a suggested command."""
    return "" if store == DEFAULT_PATH else f" --store {shlex.quote(store)}"


def add_model_options(command: Callable[..., None], at: int) -> None:
    """Typer reads the options from the signature, so these take the place of its `**`."""
    written = [*inspect.signature(command).parameters.values()]
    vars(command)["__signature__"] = inspect.Signature(
        [*written[:at], *_model_options(), *written[at:-1]]
    )


def _model_options() -> list[inspect.Parameter]:
    """One for each parameter and axis that any built-in model declares."""
    found: dict[str, Any] = {}
    for model in MODELS.values():
        parameters = model.parameters()
        for name in model.options():
            each = parameters.get(name, parameters["delta"])
            everyone = name in AXES or len(owners(name)) == len(MODELS)
            who = "" if everyone else f"{', '.join(owners(name))}: "
            text = AXES[name].help if name in AXES else each.help
            metavar = {"switch": "", "list": "LIST|FILE"}.get(each.kind, "VALUES")
            kind = Switch if each.kind == "switch" else Text
            found.setdefault(name, Annotated[kind, option(who + text, metavar)])
    style = inspect.Parameter.POSITIONAL_OR_KEYWORD
    return [inspect.Parameter(name, style, default=None, annotation=x) for name, x in found.items()]
