"""A network's test against nulls in words: what it shows, and what else could cause that."""

from collections.abc import Iterator, Mapping
from decimal import ROUND_UP, Context
from typing import Any

from store.models import NULL_NAMES
from store.words import counted

Row = Mapping[str, Any]

BEYOND = {
    "er": "an Erdős–Rényi graph's",
    "strengths": "what its strengths explain",
    "two-mode": "what its degrees and its two sides explain",
}
QUANTITIES = {
    "modularity_lambda": "modularity λmax",
    "lambda_2": "λ2",
    "lambda_min": "λmin",
    "energy": "energy",
    "participation": "participation",
    "clustering": "clustering",
}
SUMMARY = "nodes", "edges", "groups", "modularity", "AMI", "p", "verdict"
LEGEND = (
    "Here λmax is the modularity matrix's top eigenvalue, and the participation is the share of "
    "nodes that its eigenvector lies on. λ2 and λmin are the network's second and least "
    "eigenvalues. The clustering is the chance that two neighbours of a node are joined. z counts "
    "the nulls' standard deviations, and each p but the first is two-sided."
)
EVEN = 0.2  # the largest α that passes for 0


def cell(value: float | None, style: str) -> str:
    return "–" if value is None else format(value, style)


def summary(row: Row) -> list[str]:
    """A network's cells in a table of many, under the headings SUMMARY."""
    styles = {"nodes": ",", "edges": ",", "groups_found": ",", "modularity": "z.2f", "ami": "z.2f"}
    numbers = (cell(row[name], style) for name, style in styles.items())
    return [*numbers, p_value(row, "modularity_lambda"), row["verdict"]]


def heading(row: Row) -> str:
    if not row["nulls"]:
        return "The spectrum"
    return f"The spectrum, against {row['nulls']:,} {NULL_NAMES[row['null_model']]}"


def table(row: Row) -> list[list[str]]:
    columns = (("", ".5g"), ("_null", ".5g"), ("_z", "+.1f"))
    rows = [
        [label, *(cell(row[name + ending], style) for ending, style in columns), p_value(row, name)]
        for name, label in QUANTITIES.items()
    ]
    return [["", "network", "null mean", "z", "p"], *rows]


def paragraphs(row: Row) -> list[str]:
    notes = [LEGEND] if row["nulls"] else []
    if QUANTITIES.keys() & (row["p_at_floor"] or []):
        notes.append(
            f"A ≤ marks the least p that {row['nulls']:,} nulls can give: none was as extreme."
        )
    if row["energy_method"] == "stochastic":
        notes.append(f"The energy is an estimate, good to ± {row['energy_error']:.3g} (95%).")
    return [*filter(None, [_verdict(row), _bethe_hessian(row), _labels(row), " ".join(notes)])]


def advice(row: Row) -> Iterator[str]:
    """What to run next, which only a terminal shows."""
    if row["nulls"] and row["energy_null"] is None:
        yield "For the nulls' energy, which takes far longer, add --measure energy."
    if row["null_model"] == "er" and "no structure" not in row["verdict"]:
        yield "To allow for unequal degrees, try --null degree."
    if row["bipartite"] and row["null_model"] != "two-mode":
        yield "To keep the two sides, test with --largest-component and --null two-mode."


def p_value(row: Row, name: str) -> str:
    """A p at its floor is only a bound, and is rounded up."""
    if (p := row[f"{name}_p"]) is None:
        return "–"
    if name not in row["p_at_floor"]:
        return f"{p:.2g}"
    return f"≤ {Context(2, ROUND_UP).create_decimal(f'{p:.12g}').normalize():f}"


def _verdict(row: Row) -> str:
    beyond = BEYOND.get(row["null_model"], "what its degrees explain")
    if row["verdict"] == "too few nulls":
        return "No verdict: a test at the level 0.05 needs at least 19 nulls."
    p = f"(modularity λmax, p = {p_value(row, 'modularity_lambda')})".replace("= ≤", "≤")
    if row["verdict"] == "no structure beyond the null":
        said = [
            f"At the level 0.05, the top of the spectrum shows no structure beyond {beyond} "
            f"{p}. This test is of one eigenvalue, and sees only assortative groups."
        ]
    elif row["verdict"] == "disassortative structure":
        said = [
            f"The least eigenvalue shows structure beyond {beyond}, as disassortative groups do. "
            f"The top of the spectrum shows none {p}."
        ]
    elif row["verdict"] == "localised structure":
        said = [
            f"The spectrum shows structure beyond {beyond} {p}, but the top eigenvector lies "
            f"on only about {row['participation'] * row['nodes']:.0f} nodes. One small dense spot, "
            "such as a clique, would do that. It says nothing of the other nodes."
        ]
    else:
        said = [
            f"The spectrum shows structure beyond {beyond} {p}. That need not be groups, since "
            "a grid passes too, and it does not test any one division."
        ]
        if row["participation"] is None:
            said.append(
                "Here the top eigenvalue repeats or nearly so, as it does with like groups, "
                "in a ring, or in a long path."
            )
        elif (row["clustering"] or 0) > max(2 * (row["clustering_null"] or 0), 0.1):
            said.append("The high clustering here could explain it by itself.")
    if row["null_model"] == "er" and "no structure" not in row["verdict"]:
        said.append("Unequal degrees alone beat this null.")
    if row["null_model"] == "two-mode":
        said.append("The network is bipartite, and its sides do not count as structure.")
    elif row["bipartite"]:
        said.append(
            "The network's main part is bipartite, and this null mixes its sides, which alone can "
            "beat it."
        )
    return " ".join(said)


def _bethe_hessian(row: Row) -> str:
    if (count := row["bethe_hessian_groups"]) is None:
        return "The network is too sparse for the Bethe Hessian."
    least = "" if row["bethe_hessian_exact"] else "at least "
    return (
        f"A rougher count of the groups comes from another matrix, the Bethe Hessian, which has "
        f"{least}{counted(count, 'negative eigenvalue')}. It misses faint groups, and triangles "
        "and separate components raise it."
    )


def _labels(row: Row) -> str:
    """What the second paper says of two labelled groups."""
    if row["groups"] != 2:
        return ""
    said = []
    if row["overlap"] is not None:
        said.append(
            f"Cut in two by the signs of the top modularity eigenvector, the network has "
            f"{(1 + row['overlap']) / 2:.0%} of each labelled group on its own side, on average."
        )
    if row["theory_eq7"] is None:
        said.append(
            "Radicchi's prediction of λmax does not apply, as a group's edges mostly lead out."
        )
    else:
        caution = ", so do not rely on it" if row["alpha"] > EVEN else ""
        said.append(
            f"From your groups, Radicchi's theory predicts λmax = {row['theory_eq7']:.4g}, and it "
            f"is {row['modularity_lambda']:.4g}. That assumes that their degrees have equal sums. "
            f"Here those differ by {row['alpha']:.0%} of the total{caution}."
        )
    if row["ds_correlation"] is not None:
        said.append(
            "A node's entry in the eigenvector should follow its edges inside its group less those "
            f"that lead out. Their correlation is {row['ds_correlation']:.2f}."
        )
    return " ".join(said)
