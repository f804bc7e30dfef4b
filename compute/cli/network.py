"""Find a real network's groups, and test it against nulls."""

import math
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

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
from compute.execution.progress import console
from ingest.writing import ENDINGS, write_network
from store import DEFAULT_PATH
from store.command import command_line, typed
from store.errors import FileError, InputError
from store.words import counted
lazy import queries
lazy from compute.cli.printing import table_of
lazy from ingest.readers.source import ASIDE
lazy from queries.output.export import whole_file
lazy from queries.output.null_tests import SUMMARY, summary

GROUPS = "select name, found, label, entry, confidence from nodes order by node"
GROUPS_OF_MANY = """
    select network, name, found, label, entry, confidence
    from nodes join (
        -- Two files may share a name.
        select distinct
            curve,
            network || if(count(distinct id) over (partition by network) > 1, ' ' || id[:6], '')
                as network
        from networks
    ) using (curve)
    order by network, curve, node
"""

Row = dict[str, Any]


def network(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", show_default=False)],
    labels: Annotated[Text, option("A node attribute, or FILE, or FILE:COLUMN.", "X")] = None,
    groups: Annotated[str, option("How many groups to find (auto).", "N")] = "auto",
    method: Annotated[
        str, option("Place the nodes by this method, such as modularity (auto).", "NAME")
    ] = "auto",
    nulls: Annotated[str, option("How many null graphs to have (100).", "N")] = "100",
    null: Annotated[
        Text, option("degree, two-mode, er, shuffled-weights or strengths.", "NAME")
    ] = None,
    measure: Annotated[
        Text, option("Of the nulls: energy, or above 100,000 edges extremes.", "NAME")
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
        Path | None, option("Write the groups: a table, or .graphml or .gexf.", "FILE")
    ] = None,
    seed: Seed = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    dry_run: DryRun = False,
    store: StoreFolder = DEFAULT_PATH,
) -> None:
    """Find a network's groups: how many, which, and how sure. Then test it against nulls.

    A null is a random network in which each node has as many edges as in yours. The detectability
    threshold is the strength below which groups are too faint for a spectrum to show, and a group's
    margin is how many times that threshold it stands at. Labels are groups that you know already,
    to compare with.

    FILE is an edge list, a matrix or any usual network format, packed or not, or a folder of them.
    It is read as simple and undirected. If it can be read in two ways, you are told which option
    settles that.

    \b
    Example:
    detectability network example:karate --labels club --nulls 100
    """
    settings = {key: x for key, x in locals().items() if key not in ("files", "export")}

    paths, rows = [*dict.fromkeys(_listed(files, labels))], {}
    if (as_graph := export and export.suffix.lower() in ENDINGS) and len(paths) > 1:
        raise InputError(f"{export} can hold one network. Give one file, or export to .csv.")
    if export:
        _check(export, bool(as_graph), [*paths, *_label_files(labels)])
    refused, found = 0, list[Any]()

    def answer(result: Any) -> None:
        found[:] = [result]
        print(f"\n{result!r}\n", flush=True)

    for path in paths:
        try:
            result = compute.run_network(path, command=command_line(), on_groups=answer, **settings)
        except FileError as error:
            if len(paths) == 1:
                raise
            refused += 1
            where = "" if path in str(error) else f"{path}: "
            print(f"Not read: {where}{error}\n", file=sys.stderr)
            continue
        if not dry_run:
            rows[path] = result.row(0, named=True)
            print(f"\n{queries.reading(rows[path]).sections[-1].text()}\n", flush=True)
    if len(paths) > 1 and not dry_run:
        _show(paths, rows)
    if export and rows:
        if as_graph:
            _write_graph(found[0], export)
        else:
            text = GROUPS if len(paths) == 1 else GROUPS_OF_MANY
            queries.export(text, export, store, curves=[row["curve"] for row in rows.values()])
        print(f"Wrote the groups found to {export}.\n")
    if refused:
        raise InputError(f"{counted(refused, 'file')} of {len(paths)} not read; see above.")
    if rows and not export:
        print("For each node's group, add --export groups.csv.")
    if rows:
        print(f"Next, draw it: {typed('report')}{store_option(store)} --out report.html")


def _label_files(labels: str | None) -> list[str]:
    """What FILE or FILE:COLUMN might name."""
    return [each for each in (labels, (labels or "").rpartition(":")[0]) if each]


def _check(export: Path, as_graph: bool, inputs: list[str]) -> None:
    if export.expanduser().resolve() in {Path(each).expanduser().resolve() for each in inputs}:
        raise InputError(f"--export would overwrite {export}, which is an input. Name a new file.")
    try:
        queries.format_for(export, "csv" if as_graph else None)
    except InputError as error:
        raise InputError(f"{error} For the whole network, use .graphml or .gexf.") from None


def _listed(names: list[str], labels: str | None) -> Iterator[str]:
    """A folder stands for its files, but for hidden ones, a README and the labels."""
    own = {Path(each).expanduser().resolve() for each in _label_files(labels)}
    for name in names:
        if not (folder := Path(name).expanduser()).is_dir():
            yield name
            continue
        files = (each for each in sorted(folder.iterdir()) if each.is_file())
        found = [str(x) for x in files if not ASIDE.search(x.name) and x.resolve() not in own]
        if not found:
            raise InputError(f"The folder {name} holds no file. Name the network's own file.")
        yield from found


def _write_graph(found: Any, path: Path) -> None:
    given = found.network.labels
    attributes = found.network.attributes | {
        "group": [None if each < 0 else each for each in found.labels.tolist()],
        "confidence": [None if math.isnan(x) else round(x, 4) for x in found.confidence.tolist()],
        **({} if given is None else {"given_label": given.astype(str).tolist()}),
    }
    with whole_file(path.expanduser()) as partial:
        write_network(found.network, attributes, partial, path.suffix.lower())


def _show(paths: list[str], rows: dict[str, Row]) -> None:
    unread = [""] * (len(SUMMARY) - 1) + ["not read"]
    cells = ([path, *(summary(rows[path]) if path in rows else unread)] for path in paths)
    console(width=160).print(table_of(["file", *SUMMARY], cells, "file", "verdict"))
    print()
