"""Test a real network against nulls."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from rich import box
from rich.table import Column, Table

import compute
from compute.cli.options import (
    DryRun,
    Scheduler,
    Seed,
    StoreFolder,
    Switch,
    Text,
    Workers,
    option,
    store_option,
)
from compute.execution.progress import console
from store import DEFAULT_PATH
from store.command import command_line, typed
from store.errors import FileError, InputError, RunError
from store.words import counted

GROUPS = "select name, found, label, entry from nodes order by node"
GROUPS_OF_MANY = """
    select network, name, found, label, entry
    from nodes join (select distinct curve, network from networks) using (curve)
    order by network, curve, node
"""

Row = dict[str, Any]


def network(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", show_default=False)],
    labels: Annotated[Text, option("A node attribute, or FILE, or FILE:COLUMN.", "X")] = None,
    nulls: Annotated[str, option("How many null graphs to have (100).", "N")] = "100",
    null: Annotated[
        Text, option("degree, two-mode, er, shuffled-weights or strengths.", "NAME")
    ] = None,
    weighted: Annotated[bool, option("Use the weights.", "", "--weighted")] = False,
    weight: Annotated[Text, option("Use this column or attribute as weights.", "NAME")] = None,
    threshold: Annotated[Text, option("Only weights above this are edges.", "X")] = None,
    layout: Annotated[Text, option("edges, matrix, incidence or neighbours.", "NAME")] = None,
    columns: Annotated[Text, option("The two with the nodes, by name or number.", "A,B")] = None,
    separator: Annotated[Text, option("A character, or tab or space.", "X")] = None,
    header: Annotated[Switch, option("Whether the first row names the columns.")] = None,
    two_mode: Annotated[
        bool, option("An edge's two ends are different kinds of node.", "", "--two-mode")
    ] = False,
    largest_component: Annotated[
        bool, option("Keep only the largest component.", "", "--largest-component")
    ] = False,
    export: Annotated[
        Path | None, option("Write the groups found, by node name.", "FILE.csv")
    ] = None,
    seed: Seed = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    dry_run: DryRun = False,
    store: StoreFolder = DEFAULT_PATH,
) -> None:
    """Keep networks in the store, and test their spectra against null models.

    FILE is an edge list, a matrix or any usual network format, packed or not, or a folder of them.
    It is read as simple and undirected. If it can be read in two ways, you are told which option
    settles that.

    Example: detectability network example:karate --labels club --nulls 100
    """
    settings = {key: x for key, x in locals().items() if key not in ("files", "export")}
    import queries

    if export:
        queries.format_for(export, None)
    paths, rows = [*dict.fromkeys(_listed(files, labels))], {}
    refused = 0
    for path in paths:
        try:
            result = compute.run_network(path, command=command_line(), **settings)
        except FileError as error:
            if len(paths) == 1:
                raise
            refused += 1
            where = "" if path in str(error) else f"{path}: "
            print(f"Not read: {where}{error}\n", file=sys.stderr)
            continue
        if not dry_run:
            rows[path] = result.row(0, named=True)
            print(f"\n{queries.reading(rows[path]).text()}\n", flush=True)
    if len(paths) > 1 and not dry_run:
        _show(paths, rows)
    if export and rows:
        if all(row["participation"] is None and row["overlap"] is None for row in rows.values()):
            raise RunError(f"{export} was not written: no one split of this network stands out.")
        text = GROUPS if len(paths) == 1 else GROUPS_OF_MANY
        queries.export(text, export, store, curves=[row["curve"] for row in rows.values()])
        print(f"Wrote the groups found to {export}.\n")
    if refused:
        raise InputError(f"{counted(refused, 'file')} of {len(paths)} not read; see above.")
    if rows:
        print(f"Next, draw it: {typed('report')}{store_option(store)} --out report.html")


def _listed(names: list[str], labels: str | None) -> Iterator[str]:
    """A folder stands for its files, but for hidden ones, a README and the labels."""
    from ingest.readers.source import ASIDE  # the readers are slow to load

    own = {
        Path(each).expanduser().resolve()
        for each in (labels, (labels or "").rpartition(":")[0])
        if each
    }
    for name in names:
        if not (folder := Path(name).expanduser()).is_dir():
            yield name
            continue
        files = (each for each in sorted(folder.iterdir()) if each.is_file())
        found = [str(x) for x in files if not ASIDE.search(x.name) and x.resolve() not in own]
        if not found:
            raise InputError(f"The folder {name} holds no file. Name the network's own file.")
        yield from found


def _show(paths: list[str], rows: dict[str, Row]) -> None:
    from queries.output.readings import p_value

    numbers = (Column(heading, justify="right") for heading in ("nodes", "edges", "p"))
    table = Table(
        Column("file", overflow="fold"), *numbers, "verdict", box=box.SIMPLE_HEAD, show_edge=False
    )
    for path in paths:
        if row := rows.get(path):
            sizes = f"{row['nodes']:,}", f"{row['edges']:,}"
            table.add_row(path, *sizes, p_value(row, "modularity_lambda"), row["verdict"])
        else:
            table.add_row(path, "", "", "", "not read")
    console().print(table)
    print()
