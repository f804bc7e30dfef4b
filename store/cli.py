"""What `python -m store` takes and prints."""

from collections import defaultdict
from typing import Annotated

import typer

from store import DEFAULT_PATH, FORMAT_VERSION, Store
from store.compact import compact
from store.errors import RunError
from store.holdings import size
from store.ledger import Ledger
from store.locks import reading
from store.merge import merge
from store.schema import TABLES
from store.verify import set_aside, verify

app = typer.Typer(
    help="Look after a store.",
    add_completion=False,
    pretty_exceptions_enable=False,
    no_args_is_help=True,
)

StoreOption = Annotated[str, typer.Option(help="The store's folder.", metavar="DIR")]


@app.command("status")
def status_command(store: StoreOption = DEFAULT_PATH) -> None:
    """Show what the store holds, from its footers alone."""
    with reading(opened := Store.open(store)):
        ledger, total = Ledger(opened), 0
        print(f"{'rows':>13} {'points':>6}  {'measure':<9}  curve")
        for (curve,) in ledger.partitions():
            measures: dict[str, dict[float, int]] = defaultdict(lambda: defaultdict(int))
            for stream, spans in ledger.holdings(curve).items():
                measures[stream.measure][stream.delta] += size({stream: spans})
            for measure, points in sorted(measures.items()):
                total += (rows := sum(points.values()))
                print(f"{rows:>13,} {len(points):>6,}  {measure:<9}  {curve}")
        for curve, name, code in (statistics := Ledger(opened, "statistics")).partitions():
            rows = size(statistics.holdings(curve, name, code))
            print(f"{rows:>13,} values of {name} on {curve}")
        paths = [path for table in TABLES for path in opened.table_files(table)]
        megabytes = sum(path.stat().st_size for path in paths) / 1e6
        print(
            f"\n{total:,} rows in all, in {len(paths):,} files of {megabytes:,.1f} MB. "
            f"Format version {FORMAT_VERSION}."
        )


@app.command("verify")
def verify_command(
    aside: Annotated[
        bool, typer.Option("--set-aside", help="Move faulty files out of the tables.")
    ] = False,
    store: StoreOption = DEFAULT_PATH,
) -> None:
    """Read every file, and name those that are damaged, foreign or duplicated."""
    opened = Store.open(store)
    faults = (set_aside if aside else verify)(opened)
    for fault in faults:
        print(f"{fault.kind}: {fault.path}")
    if not faults:
        print("Every file is sound, and no row is repeated.")
    elif faults[0].kind == "orphaned":
        raise RunError("Those curves have lost their network or parameters. Rerun their commands.")
    elif aside:
        print(f"Set aside in {opened.aside}. Rerun your commands to refill any missing rows.")
    else:
        raise RunError("The store has faults. Add --set-aside to move those files out of it.")


@app.command("compact")
def compact_command(store: StoreOption = DEFAULT_PATH) -> None:
    """Join small files into large ones. No row changes."""
    print(f"The store has {compact(Store.open(store)):,} fewer files.")


@app.command("merge")
def merge_command(
    others: Annotated[list[str], typer.Argument(metavar="OTHER...", show_default=False)],
    store: StoreOption = DEFAULT_PATH,
) -> None:
    """Add the rows of other stores, each row once."""
    added = merge(Store.at(store), [Store.open(other) for other in others])
    print(f"Added {added:,} rows to {store}.")


def main(name: str, arguments: list[str]) -> None:
    app(arguments, prog_name=name)
