"""The large-n theory: alone, or for the curves of a store."""

from pathlib import Path
from typing import Annotated, Any

import typer

import compute
from compute.cli.options import StoreFolder, add_model_options, option, store_option
from compute.execution.progress import console
from ingest.spelling import spell
from store import DEFAULT_PATH
from store.command import typed
from store.errors import InputError
from store.models import titles
from store.words import counted
lazy from compute.cli.printing import cell, say, table_of

HEADINGS = {
    "delta_energy": "ΔE",
    "slope": "slope",
    "energy_per_node": "energy of a node",
    "lambda_2": "second eigenvalue",
    "overlap": "best overlap",
}


def predict(
    context: typer.Context,
    model: Annotated[str, typer.Argument(metavar="MODEL", show_default=False)],
    out: Annotated[Path | None, option("Write every column to this file.", "FILE.csv")] = None,
    **_: Any,
) -> None:
    """Give the theory's values at once, with no graphs drawn and nothing stored.

    A graph has n nodes of mean degree k, and groups of strength delta. With no --n, it is infinite.
    ΔE is the change in its mean energy, which is the sum of the eigenvalues' sizes, and the slope
    is the derivative of that in delta. The best overlap is how well any method could find the
    groups, from 0 for a guess to 1.

    MODEL is ppm (two equal groups), sbm with equal groups, dcsbm or regular.

    \b
    Example:
    detectability predict ppm --k 5 --delta 0:9:1 --n 1000
    """
    if out and out.suffix.lower() != ".csv":
        raise InputError(f"--out writes CSV, and {out} is not. Use, say, --out theory.csv.")
    settings = {key: x for key, x in context.params.items() if key not in ("model", "out")}
    result = compute.predict(model, **settings)
    if out:
        result.write_csv(out)
        print(f"Wrote {counted(len(result), 'row')} to {out}.")
        return
    names = titles(result["curve"].unique())
    for (curve,), rows in result.group_by("curve", maintain_order=True):
        print(f"{names[curve]}{'' if rows['n'][0] else ', at n = ∞'}\n")
        _show(rows)


add_model_options(predict, at=2)


def _show(rows: Any) -> None:
    if (threshold := rows["effective_threshold"][0]) is not None:
        say(f"The groups' eigenvalue parts from the rest at |delta| = {threshold:.2f}.")
    if shown := {name: heading for name, heading in HEADINGS.items() if rows[name].count()}:
        cells = (
            (spell(delta), *(cell(value, "z.4f") for value in values))
            for delta, *values in rows.select("delta", *shown).rows()
        )
        console().print(table_of(("delta", *shown.values()), cells))
        print()
    notes = [*rows["note"].drop_nulls().unique(maintain_order=True)]
    if error := rows["delta_energy_error"].max():
        notes.append(f"The numerical error of ΔE is at most about {error:.0e}.")
    if notes:
        say(*notes)


def theory(store: StoreFolder = DEFAULT_PATH) -> None:
    """Add the theory's values to the results that lack them, as older or merged ones do.

    The theory is the one that `detectability predict` gives. A run stores it for its own graphs,
    and the charts draw it as the cavity theory.

    \b
    Example:
    detectability theory --store results
    """
    print(f"Added the theory of {counted(compute.add_theory(store), 'curve')}.")
    print(f"Next, draw it: {typed('report')}{store_option(store)} --out report.html")
