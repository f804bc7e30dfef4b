"""What `detectability store` takes and prints."""

from collections import defaultdict
from typing import Annotated

import typer

from store import DEFAULT_PATH, Store
from store.command import TYPER_SETTINGS, typed
from store.compact import compact
from store.errors import InputError, RunError
from store.holdings import size
from store.ledger import Ledger
from store.locks import reading
from store.merge import merge
from store.models import titles
from store.verify import set_aside, verify
from store.words import counted
lazy from store.remove import removals, remove, restore, select

app = typer.Typer(
    help="Look after a store: the folder of results, which has a row for each graph.\n\n"
    "\b\nExample:\ndetectability store status",
    no_args_is_help=True,
    **TYPER_SETTINGS,
)

StoreOption = Annotated[str, typer.Option(help="The folder of results.", metavar="DIR")]


@app.command("status")
def status_command(store: StoreOption = DEFAULT_PATH) -> None:
    """Show what the folder of results holds.

    A row is one graph, a point is one strength of the groups, and a curve is all the points of one
    model and size. The measure is what was found in each graph.

    \b
    Example:
    detectability store status
    """
    with reading(opened := Store.open(store)):
        ledger, total = Ledger(opened), 0
        names = titles(curve for (curve,) in ledger.partitions())
        print(f"{'rows':>13} {'points':>6}  {'measure':<9}  curve")
        for (curve,) in ledger.partitions():
            measures: dict[str, dict[float, int]] = defaultdict(lambda: defaultdict(int))
            for stream, spans in ledger.holdings(curve).items():
                measures[stream.measure][stream.delta] += size({stream: spans})
            for measure, points in sorted(measures.items()):
                total += (rows := sum(points.values()))
                print(f"{rows:>13,} {len(points):>6,}  {measure:<9}  {names[curve]}")
        for table, noun in (("statistics", "value"), ("scores", "score")):
            for curve, name, code in (extras := Ledger(opened, table)).partitions():
                count = counted(size(extras.holdings(curve, name, code)), noun)
                print(f"{count:>20} of {name} on {names.get(curve, curve)}")
        paths = [path for table in opened.tables() for path in opened.table_files(table)]
        megabytes = sum(path.stat().st_size for path in paths) / 1e6
        print(
            f"\n{counted(total, 'row')} in all, in {counted(len(paths), 'file')} of "
            f"{megabytes:,.1f} MB. Format version {opened.version()}."
        )


@app.command("verify")
def verify_command(
    aside: Annotated[
        bool, typer.Option("--set-aside", help="Move faulty files out of the tables.")
    ] = False,
    store: StoreOption = DEFAULT_PATH,
) -> None:
    """Find any damaged, foreign or duplicated file in the results.

    \b
    Example:
    detectability store verify
    """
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
    """Join small files, so that the results are read sooner.

    \b
    Example:
    detectability store compact
    """
    print(f"The store has {counted(compact(Store.open(store)), 'fewer file')}.")


@app.command("merge")
def merge_command(
    others: Annotated[list[str], typer.Argument(metavar="OTHER...", show_default=False)],
    store: StoreOption = DEFAULT_PATH,
) -> None:
    """Add the graphs of OTHER folders of results, each graph once.

    \b
    Example:
    detectability store merge results --store together
    """
    added = merge(Store.at(store), [Store.open(other) for other in others])
    print(f"Added {counted(added, 'row')} to {store}.")


@app.command("remove")
def remove_command(
    where: Annotated[str, typer.Option(help="Which rows, as a condition in SQL.", metavar="SQL")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    store: StoreOption = DEFAULT_PATH,
) -> None:
    """Set some graphs' results aside, so that they can be restored.

    A row is one graph. The condition may use its model, nodes n, mean degree k, strength of the
    groups delta, and curve, measure, source, seed, realization and run.

    \b
    Example:
    detectability store remove --where "k = 5 and delta > 6" --yes
    """
    chosen, held = select(opened := Store.open(store), where)
    if not chosen:
        print("No row meets that condition, and nothing was removed.")
        return
    names = titles(chosen)
    print(f"{'rows':>13} {'of':>13} {'points':>6}  curve")
    for curve, rows in chosen.items():
        points = len({stream.delta for stream in rows})
        print(f"{size(rows):>13,} {size(held[curve]):>13,} {points:>6,}  {names[curve]}")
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
    """Put back the latest removal, or the one that is named.

    \b
    Example:
    detectability store remove --where "delta > 6" --yes
    detectability store restore
    """
    print(f"Restored {counted(restore(opened := Store.open(store), name), 'row')}.")
    if left := removals(opened):
        print(f"Still set aside: {', '.join(left)}.")
