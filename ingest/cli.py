"""What `detectability import` takes and prints."""

from typing import Annotated, Any

import typer

import ingest
from store import DEFAULT_PATH
from store.errors import pairs

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, no_args_is_help=True)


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
    store: Annotated[str, typer.Option(help="The store's folder.", metavar="DIR")] = DEFAULT_PATH,
) -> None:
    """Import results computed elsewhere, from CSV or Parquet with a row for each graph.

    Example: detectability import old.csv --set model=ppm --set n=1000 --column energy=E
    """
    from store.files import do_without_pandas  # --help does without Arrow

    do_without_pandas()
    given: dict[str, Any] = pairs("--set", constants)
    added = ingest.import_results(file, store, pairs("--column", columns), overlaps, **given)
    print(f"Added {added:,} rows to {store}." + ("" if added else " It already holds them all."))
