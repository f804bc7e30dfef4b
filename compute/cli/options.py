"""What the commands share."""

import shlex
from typing import Annotated, Any

import typer

from store import DEFAULT_PATH

Text = str | None
Switch = bool | None


def option(text: str, metavar: str = "", *names: str) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, show_default=False)


Seed = Annotated[Text, option("Same seed, same graphs. Default: a fresh one.", "S")]
Workers = Annotated[int | None, option("Processes. Default: one a core or GPU.", "N")]
Scheduler = Annotated[Text, option("Run on this Dask cluster.", "ADDRESS")]
DryRun = Annotated[bool, option("Show the plan, and stop.", "", "--dry-run")]
StoreFolder = Annotated[str, typer.Option(help="The store's folder.", metavar="DIR")]
Models = Annotated[
    list[str] | None, option("The function of a model of your own.", "MODULE:FUNCTION", "--model")
]


def store_option(store: str) -> str:
    """For a suggested command."""
    return "" if store == DEFAULT_PATH else f" --store {shlex.quote(store)}"
