"""Test a real network against nulls."""

from pathlib import Path
from typing import Annotated

import typer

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
from store import DEFAULT_PATH
from store.command import command_line, typed
from store.errors import RunError

GROUPS = "select name, found, label, entry from nodes order by node"


def network(
    file: Annotated[str, typer.Argument(metavar="FILE", show_default=False)],
    labels: Annotated[Text, option("A node attribute, or FILE, or FILE:COLUMN.", "X")] = None,
    nulls: Annotated[str, option("How many null graphs to have (100).", "N")] = "100",
    null: Annotated[
        Text, option("degree, two-mode, er, shuffled-weights or strengths.", "NAME")
    ] = None,
    weighted: Annotated[bool, option("Use the weights.", "", "--weighted")] = False,
    largest_component: Annotated[
        bool, option("Keep only the largest component.", "", "--largest-component")
    ] = False,
    header: Annotated[Switch, option("Whether an edge list's first row names its columns.")] = None,
    export: Annotated[
        Path | None, option("Write the groups found, by node name.", "FILE.csv")
    ] = None,
    seed: Seed = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    dry_run: DryRun = False,
    store: StoreFolder = DEFAULT_PATH,
) -> None:
    """Keep a network in the store, and test its spectrum against null models.

    FILE is an edge list, an adjacency matrix, GML, GraphML, GEXF, Pajek, Matrix Market, .npz or
    Parquet, gzipped or not. It is read as simple and undirected.

    Example: detectability network polblogs.gml --labels value --nulls 100
    """
    import queries

    if export:
        queries.format_for(export, None)
    result = compute.run_network(
        file,
        labels,
        nulls=nulls,
        null=null,
        seed=seed,
        weighted=weighted,
        largest_component=largest_component,
        header=header,
        workers=workers,
        scheduler=scheduler,
        dry_run=dry_run,
        store=store,
        command=command_line(),
    )
    if dry_run:
        return
    row = result.row(0, named=True)
    print(f"\n{queries.reading(row).text()}")
    if export and row["participation"] is None and row["overlap"] is None:
        raise RunError(f"{export} was not written: no one split of this network stands out.")
    if export:
        queries.export(GROUPS, export, store, curves=[row["curve"]])
        print(f"\nWrote the groups found to {export}.")
    print(f"\nNext, draw it: {typed('report')}{store_option(store)} --out report.html")
