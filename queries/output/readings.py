"""A row of `networks` in words. It says what the numbers show, and what else could cause them."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import ROUND_UP, Context
from textwrap import fill
from typing import Any

from store.words import counted

Row = Mapping[str, Any]

NULL_NAMES = {
    "degree": "nulls with the same degrees",
    "er": "Erdős–Rényi nulls with as many edges",
    "shuffled-weights": "nulls with the same degrees and shuffled weights",
    "two-mode": "nulls with the same degrees and sides",
    "strengths": "nulls with the same strengths",
}
BEYOND = {
    "er": "an Erdős–Rényi graph's",
    "strengths": "what its strengths explain",
    "two-mode": "what its degrees and its two sides explain",
}
QUANTITIES = {
    "modularity_lambda": "modularity λmax",
    "lambda_2": "λ2",
    "energy": "energy",
    "participation": "participation",
    "clustering": "clustering",
}
EVEN = 0.2  # the largest α that passes for 0


@dataclass(frozen=True)
class Reading:
    title: str
    table: list[list[str]]  # with its heading first
    sentences: list[str]

    def text(self) -> str:
        rows = (f"{row[0]:<16}" + "".join(f"{cell:>12}" for cell in row[1:]) for row in self.table)
        return "\n\n".join(
            [self.title, "\n".join(rows), *(fill(each, 96) for each in self.sentences)]
        )


def reading(row: Row) -> Reading:
    def cell(value: float | None, style: str) -> str:
        return "–" if value is None else format(value, style)

    columns = (("", ".7g"), ("_null", ".5g"), ("_z", "+.1f"))
    table = [
        [label, *(cell(row[name + ending], style) for ending, style in columns), p_value(row, name)]
        for name, label in QUANTITIES.items()
    ]
    title = f"{row['network']}: {row['nodes']:,} nodes, {row['edges']:,} edges"
    if row["nulls"]:
        title += f", against {row['nulls']:,} {NULL_NAMES[row['null_model']]}"
    sentences = [_verdict(row), _bethe_hessian(row), _groups(row)]
    if QUANTITIES.keys() & (row["p_at_floor"] or []):
        sentences.append(
            f"A ≤ marks the least p that {row['nulls']:,} nulls can give: none was as extreme."
        )
    if row["energy_method"] == "stochastic":
        sentences.append(f"The energy is an estimate, good to ± {row['energy_error']:.3g} (95%).")
    return Reading(title, [["", "network", "null mean", "z", "p"], *table], sentences)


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
        said = [f"At the level 0.05, the spectrum shows no structure beyond {beyond} {p}."]
    elif row["verdict"] == "localised structure":
        said = [
            f"The spectrum shows structure beyond {beyond} {p}, but it is localised: the "
            f"eigenvector lies on about {row['participation'] * row['nodes']:.0f} nodes. That "
            "points to a small dense spot, such as a clique, and not to a division of the network."
        ]
    else:
        said = [
            f"The spectrum shows structure beyond {beyond} {p}. That need not be communities: "
            "lattices and geometric graphs pass this test too."
        ]
        if row["participation"] is None:
            said.append(
                "Here the top eigenvalue repeats or nearly so, as in a ring or a long path, so no "
                "one split stands out."
            )
        elif (row["clustering"] or 0) > max(2 * (row["clustering_null"] or 0), 0.1):
            said.append("The high clustering here could explain it by itself.")
    if row["null_model"] == "er" and "no structure" not in row["verdict"]:
        said.append("Unequal degrees alone beat this null, so try --null degree.")
    if row["null_model"] == "two-mode":
        said.append("The network is bipartite, and its sides do not count as structure.")
    elif row["bipartite"]:
        said.append(
            "The network's main part is bipartite, and this null mixes its sides, which alone can "
            "beat it. Test that part with --largest-component and --null two-mode."
        )
    return " ".join(said)


def _bethe_hessian(row: Row) -> str:
    if (count := row["bethe_hessian_groups"]) is None:
        return "The network is too sparse for the Bethe Hessian."
    least = "" if row["bethe_hessian_exact"] else "at least "
    return (
        f"The Bethe Hessian has {least}{counted(count, 'negative eigenvalue')}. In a block model "
        "that is about the number of groups; triangles and separate components raise it."
    )


def _groups(row: Row) -> str:
    if not (groups := row["groups"]):
        return "No labels were given. With --labels, it would say whether modularity finds them."
    if row["overlap"] is None:
        said = [f"Modularity gives no one answer to set beside your {groups} groups."]
    else:
        right = (1 + (groups - 1) * row["overlap"]) / groups
        said = [
            f"Modularity places {right:.0%} of a group's nodes rightly, on average over your "
            f"{groups} groups (overlap {row['overlap']:.2f}; isolated nodes are left out)."
        ]
    if groups > 2:
        return f"{said[0]} Radicchi's prediction and the Δs correlation are for two groups only."
    if row["theory_eq7"] is None:
        said.append(
            "A group has more strength outside than inside, so Radicchi's Eq. 7 does not apply."
        )
    else:
        caution = ", so do not rely on it" if row["alpha"] > EVEN else ""
        said.append(
            f"Radicchi's Eq. 7 predicts λmax = {row['theory_eq7']:.4g}, against "
            f"{row['modularity_lambda']:.4g}. It assumes groups of equal strength, α ≈ 0; here "
            f"α = {row['alpha']:.2f}{caution}."
        )
    if row["ds_correlation"] is not None:
        said.append(
            f"Within the groups, the eigenvector and Δs correlate at {row['ds_correlation']:.2f}."
        )
    return " ".join(said)
