"""What `detectability store` takes and prints."""

from collections import defaultdict
from typing import Annotated

import typer

from store import DEFAULT_PATH, Store
from store.command import typed
from store.compact import compact
from store.errors import InputError, RunError
from store.holdings import size
from store.ledger import Ledger
from store.locks import reading
from store.merge import merge
from store.verify import set_aside, verify
from store.words import counted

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
        for table, noun in (("statistics", "values"), ("scores", "scores")):
            for curve, name, code in (extras := Ledger(opened, table)).partitions():
                print(
                    f"{size(extras.holdings(curve, name, code)):>13,} {noun} of {name} on {curve}"
                )
        paths = [path for table in opened.tables() for path in opened.table_files(table)]
        megabytes = sum(path.stat().st_size for path in paths) / 1e6
        print(
            f"\n{total:,} rows in all, in {len(paths):,} files of {megabytes:,.1f} MB. "
            f"Format version {opened.version()}."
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


@app.command("remove")
def remove_command(
    where: Annotated[
        str, typer.Option(help="A condition on a row's key, model, n, k and run.", metavar="SQL")
    ],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    store: StoreOption = DEFAULT_PATH,
) -> None:
    """Set some graphs' rows aside, with their statistics and scores, so that they can be restored.

    Example: detectability store remove --where "n = 100 and measure = 'energy'"
    """
    from store.remove import remove, select  # it loads DuckDB

    chosen, held = select(opened := Store.open(store), where)
    if not chosen:
        print("No row meets that condition, and nothing was removed.")
        return
    print(f"{'rows':>13} {'of':>13} {'points':>6}  curve")
    for curve, rows in chosen.items():
        points = len({stream.delta for stream in rows})
        print(f"{size(rows):>13,} {size(held[curve]):>13,} {points:>6,}  {curve}")
    total = counted(sum(map(size, chosen.values())), "row")
    if not (yes or _agrees(f"Remove {total}?")):
        raise InputError("Nothing was removed. Answer y, or add --yes.")
    folder = remove(opened, chosen)
    print(f"Removed {total}, to {folder}. `{typed('store')} restore` puts them back.")


def _agrees(question: str) -> bool:
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        print()
        return False


@app.command("restore")
def restore_command(
    name: Annotated[str | None, typer.Argument(metavar="[REMOVAL]", show_default=False)] = None,
    store: StoreOption = DEFAULT_PATH,
) -> None:
    """Put back the rows of the latest removal, or of the one whose folder is named."""
    from store.remove import removals, restore

    print(f"Restored {counted(restore(opened := Store.open(store), name), 'row')}.")
    if left := removals(opened):
        print(f"Still set aside: {', '.join(left)}.")
