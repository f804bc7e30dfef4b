"""The large-n theory: alone, or for the curves of a store."""

from pathlib import Path
from textwrap import fill
from typing import Annotated, Any

import typer

import compute
from compute.cli.options import StoreFolder, add_model_options, option, store_option
from compute.execution.progress import console
from ingest.spelling import spell
from store import DEFAULT_PATH
from store.command import typed
from store.errors import InputError
from store.words import counted

HEADINGS = {
    "delta_energy": "ΔE",
    "slope": "slope",
    "energy_per_node": "energy of a node",
    "lambda_2": "|λ2|",
    "overlap": "best overlap",
}


def predict(
    context: typer.Context,
    model: Annotated[str, typer.Argument(metavar="MODEL", show_default=False)],
    out: Annotated[Path | None, option("Write every column to this file.", "FILE.csv")] = None,
    **_: Any,
) -> None:
    """Predict ΔE, its slope in delta, the energy of a node and λ2, by the cavity method.

    Nothing is sampled or stored. With no --n, the values are those of an infinite graph. MODEL is
    ppm, sbm with equal groups, dcsbm or regular.

    Example: detectability predict ppm --k 5 --delta 0:9:1 --n 1000
    """
    if out and out.suffix.lower() != ".csv":
        raise InputError(f"--out writes CSV, and {out} is not. Use, say, --out theory.csv.")
    settings = {key: x for key, x in context.params.items() if key not in ("model", "out")}
    result = compute.predict(model, **settings)
    if out:
        result.write_csv(out)
        print(f"Wrote {counted(len(result), 'row')} to {out}.")
        return
    for (curve,), rows in result.group_by("curve", maintain_order=True):
        print(f"{curve}{'' if rows['n'][0] else ', at n = ∞'}")
        _show(rows)


add_model_options(predict, at=2)


def _show(rows: Any) -> None:
    from compute.cli.result import cell, table_of  # it loads polars

    if shown := {name: heading for name, heading in HEADINGS.items() if rows[name].count()}:
        cells = (
            (spell(delta), *(cell(value, "z.4f") for value in values))
            for delta, *values in rows.select("delta", *shown).rows()
        )
        console().print(table_of(("delta", *shown.values()), cells))
    said = [*rows["note"].drop_nulls().unique(maintain_order=True)]
    if (threshold := rows["effective_threshold"][0]) is not None:
        said.insert(0, f"The outlier passes the bulk's edge at |delta| = {threshold:.2f}.")
    if error := rows["delta_energy_error"].max():
        said.append(f"The numerical error of ΔE is at most about {error:.0e}.")
    print(fill(" ".join(said), 96), end="\n\n")


def theory(store: StoreFolder = DEFAULT_PATH) -> None:
    """Add the cavity theory to the curves that lack it, as those of an older or merged store do.

    A run stores its own curves' theory. The views show it as theory_cavity.
    """
    print(f"Added the theory of {counted(compute.add_theory(store), 'curve')}.")
    print(f"Next, draw it: {typed('report')}{store_option(store)} --out report.html")
