"""Commands that replay stored rows: to fill in a statistic or scores, and to audit them."""

from typing import Annotated

import typer

import compute
from compute.cli.options import (
    DryRun,
    Models,
    Scheduler,
    StoreFolder,
    Workers,
    store_option,
)
from store import DEFAULT_PATH, Store
from store.command import command_line, typed
from store.errors import InputError, RunError
from store.words import counted
lazy import queries
lazy from compute.cli.scores import show_scores
lazy from compute.summaries.audit import disagreements
lazy from ingest.functions.user import UserFunction
lazy from ingest.rows import KEY, can_replay
lazy from store.ledger import Ledger

# The same seed picks the same rows. Curves take turns, so a large one does not fill the sample.
SAMPLE = """
    with picked as (
        select curve, unnest(keys) as key, generate_subscripts(keys, 1) as turn
        from (
            select curve, min_by(key, hash(key, $2), $1) as keys
            from (select *, (delta, measure, seed, realization) as key from realizations)
            where source = 'sampled'
            group by curve
        )
        order by turn, hash(curve, $2) limit $1
    )
    from realizations as r
    semi join picked as p on r.curve = p.curve and (delta, measure, seed, realization) = p.key
    order by curve, delta
"""


def statistic(
    functions: Annotated[list[str], typer.Argument(metavar="MODULE:FUNCTION...")],
    models: Models = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    dry_run: DryRun = False,
    store: StoreFolder = DEFAULT_PATH,
) -> None:
    """Work out a number of your own for each graph that has been run, by drawing it again.

    A statistic is a Python function of a `graph`, or of its eigenvalues as `spectrum`.
    MODULE:FUNCTION names the file and the function.

    \b
    Example:
    echo "def hubs(graph): return (graph.strengths > 9).sum()" > hubs.py
    detectability statistic hubs:hubs
    """
    where = {"workers": workers, "scheduler": scheduler, "dry_run": dry_run, "store": store}
    compute.add_statistic(functions, models or [], command=command_line(), **where)
    print(f'Next, query it: {typed("sql")}{store_option(store)} "from statistics"')


def score(
    methods: Annotated[list[str], typer.Argument(metavar="METHOD...")],
    models: Models = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    dry_run: DryRun = False,
    store: StoreFolder = DEFAULT_PATH,
) -> None:
    """See how well some methods find the groups of the graphs that have been run.

    Each graph is drawn again from its seed. A method's overlap with the true groups is 1 if it is
    perfect, and 0 for a guess.

    A METHOD is adjacency, modularity, laplacian, non_backtracking, bethe_hessian,
    tuned_bethe_hessian, belief_propagation, learnt_belief_propagation or leiden. For your own,
    MODULE:FUNCTION names a Python file and a function that gives each node of a graph a label.

    \b
    Example:
    detectability score belief_propagation leiden
    """
    where = {"workers": workers, "scheduler": scheduler, "dry_run": dry_run, "store": store}
    scores = compute.add_scores(methods, models or [], command=command_line(), **where)
    if not dry_run:
        show_scores(scores, store)
        print(f"Next, draw it: {typed('report')}{store_option(store)} --out report.html")


def audit(
    rows: Annotated[int, typer.Option(help="How many rows to check.", min=1, max=10**5)] = 20,
    seed: Annotated[int, typer.Option(help="Which rows are picked.", min=0, max=2**63 - 1)] = 0,
    models: Models = None,
    store: StoreFolder = DEFAULT_PATH,
) -> None:
    """Check some of the results, by drawing their graphs again and solving them another way.

    A row holds one graph's results. The check uses SciPy's solvers, in full precision.

    \b
    Example:
    detectability audit --rows 5
    """
    for model in models or []:
        UserFunction.of(model)
    curves = [
        curve for (curve,) in Ledger(Store.open(store)).partitions() if can_replay(curve, store)
    ]
    picked = queries.sql(SAMPLE, store, [rows, seed], curves).to_dicts()
    if not picked:
        raise InputError(
            "The store has no rows that can be replayed. For a model of your own, add --model."
        )
    checked, failed = len(picked), 0
    for row in picked:
        key = ", ".join(f"{name} {row[name]}" for name in KEY[1:])
        failed += bool(found := disagreements(row, store))
        for line in found:
            print(f"{row['curve']}, {key}, run {row['run']}: {line}")
    if failed:
        raise RunError(
            f"The check failed for {failed} of {counted(checked, 'row')}. Run `detectability store "
            "verify`; if that finds nothing, distrust those runs and please report a fault."
        )
    print(f"All agree: {counted(checked, 'row')} recomputed in float64.")
