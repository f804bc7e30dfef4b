"""The command `python -m store`."""

from typing import Annotated

import typer

from store import DEFAULT_PATH, Store
from store.errors import exit_with_message
from store.merge import merge

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, no_args_is_help=True)

StoreOption = Annotated[str, typer.Option(help="The store's folder.", metavar="DIR")]


@app.callback()
def main() -> None:
    """Look after a store."""


@app.command("merge")
def merge_command(
    others: Annotated[list[str], typer.Argument(metavar="OTHER...", show_default=False)],
    store: StoreOption = DEFAULT_PATH,
) -> None:
    """Add the rows of other stores, each row once."""
    with exit_with_message():
        added = merge(Store.at(store), [Store.open(other) for other in others])
        print(f"Added {added:,} rows to {store}.")


if __name__ == "__main__":
    app(prog_name="python -m store")
