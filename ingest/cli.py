"""What `detectability import` takes and prints."""

from typing import Annotated, Any

import typer

import ingest
from store import DEFAULT_PATH
from store.command import TYPER_SETTINGS
from store.errors import pairs
from store.words import counted
lazy from store.files import do_without_pandas

app = typer.Typer(no_args_is_help=True, **TYPER_SETTINGS)


@app.callback()
def commands() -> None:
    """Bring data into a store."""


@app.command()
def results(
    file: Annotated[str, typer.Argument(metavar="FILE", show_default=False)],
    columns: Annotated[
        list[str] | None,
        typer.Option("--column", metavar="NAME=THEIRS", help="The file's column for one of ours."),
    ] = None,
    constants: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A parameter that the file leaves out."),
    ] = None,
    overlaps: Annotated[
        bool | None, typer.Option(help="Whether it shares graphs with earlier imports, if asked.")
    ] = None,
    store: Annotated[
        str, typer.Option(help="The folder of results.", metavar="DIR")
    ] = DEFAULT_PATH,
) -> None:
    """Import results computed elsewhere, from CSV or Parquet with a row for each graph.

    Each row needs its model, its nodes n, its mean degree k and the strength of its groups, delta.
    It may give the energy (the sum of the eigenvalues' sizes), lambda_2 and more.

    \b
    Example:
    printf 'n,k,delta,E\\n100,5,0,183.1\\n100,5,8,181.9\\n' > old.csv
    detectability import old.csv --set model=ppm --column energy=E
    """
    do_without_pandas()
    given: dict[str, Any] = pairs("--set", constants)
    added = ingest.import_results(file, store, pairs("--column", columns), overlaps, **given)
    ending = "" if added else " It already holds them all."
    print(f"Added {counted(added, 'row')} to {store}.{ending}")
