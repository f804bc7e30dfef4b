"""A network's groups in words. Each sentence claims only what was tested."""

import math
from collections.abc import Iterator, Sequence
from statistics import median

from queries.output.null_tests import Row, cell
from store.words import counted, listed

MOST_ROWS = 20
KINDS = {
    "disassortative": "The groups are disassortative: a node's edges tend to lead to other groups.",
    "mixed": "Some groups are disassortative: their nodes' edges tend to lead to other groups.",
}
COLUMNS = {
    "nodes": ("size", ","),
    "edges inside": ("inside_edges", ","),
    "edges out": ("outside_edges", ","),
    "confidence": ("confidence", ".2f"),
    "nearest": ("nearest", ""),
    "margin": ("margin", ".2f"),
    "edges to spare": ("spare_share", ".0%"),
}


def answer(network: Row, groups: Sequence[Row]) -> list[str]:
    """Three sentences: how many groups, how sure, and how safe."""
    if len(groups) == 1:
        return _no_groups(network)
    if groups[0]["margin"] is None:
        return [
            _how_many(network, groups),
            "The edges do not support this division: one group explains them as well or better.",
            "So its confidences mean little, and it has no margin over the threshold.",
        ]
    return [_how_many(network, groups), _how_sure(network, groups), _how_safe(groups)]


def _no_groups(network: Row) -> list[str]:
    if network["groups_asked"] == 1:
        return ["You asked for one group, so none were sought."]
    null = "degrees and sides" if network["two_mode"] else "degrees"
    first = f"No groups were found: no division beats a random network with the same {null}."
    if network["method"] != "auto":
        first = f"No groups were found, with the method {network['method']}."
    share, is_dense = network["least_share"], network["edges"] > network["nodes"] ** 2 / 4
    if is_dense:
        last = "Over half of all pairs are joined, which leaves little room for groups."
    elif share < 0.97:
        last = (
            f"Two equal groups would show only if they kept about {share:.0%} of the edges inside."
        )
    else:
        last = "With so few edges, even two wholly separate groups might not show."
    return [
        first,
        "That does not rule out groups that are too faint or too small to show in these edges.",
        last,
    ]


def _how_many(network: Row, groups: Sequence[Row]) -> str:
    sizes, q = [f"{group['size']:,}" for group in groups], len(groups)
    if sizes[0] == sizes[-1]:
        nodes = f"{counted(groups[0]['size'], 'node')} each"
    else:
        nodes = f"{listed(sizes)} nodes" if q <= 5 else f"{sizes[-1]} to {sizes[0]} nodes"
    share = sum(group["inside_edges"] for group in groups) / network["edges"]
    method = "" if network["method"] == "auto" else f" by {network['method']}"
    if network["groups_asked"]:
        opening = f"As you asked, the network was divided{method} into"
    else:
        opening = f"The network was divided{method} into" if method else "The network divides into"
    return f"{opening} {q:,} groups, of {nodes}, with {share:.0%} of its edges inside them."


def _how_sure(network: Row, groups: Sequence[Row]) -> str:
    linked = sum(group["size"] for group in groups)
    sure = network["sure_nodes"]
    who = f"All {linked:,} nodes" if sure == linked else f"Of {linked:,} nodes, {sure:,}"
    verb = "is" if sure == 1 else "are"
    return f"{who} {verb} placed with a confidence of 90% or more, if the network is a block model."


def _how_safe(groups: Sequence[Row]) -> str:
    margins, spares = ([group[name] for group in groups] for name in ("margin", "spare_share"))
    above, q = [each for each in margins if each > 1], len(groups)
    if not above:
        opening = "No group stands above the detectability threshold"
        if median(spares) < 0.025:
            return f"{opening}, so they are at the limit of what these edges can show."
        return f"{opening}, which many small groups need not, {_to_spare(spares, q)}."
    low, high = f"{min(above):.1f}", f"{max(above):.1f}"
    times = f"{low if low == high else f'{low} to {high}'} times the detectability threshold"
    who = f"All {q:,} groups" if len(above) == q else f"Of the {q:,} groups, {len(above):,}"
    subject = "The division stands" if q == 2 else f"{who} stand" + "s" * (len(above) == 1)
    return f"{subject} at {times}, {_to_spare(spares, q)}."


def _to_spare(spares: list[float], q: int) -> str:
    it, vanish = ("it", "vanishes") if q == 2 else ("half of the groups", "vanish")
    if (spare := 5 * round(20 * min(median(spares), 0.95))) == 0:
        return f"and the loss of a few edges could hide {it}"
    return f"and about {spare}% of the edges could be lost before {it} {vanish}"


def remarks(network: Row) -> Iterator[str]:
    said = KINDS.get(network["kind"], "")
    if network["two_mode"]:
        said += (
            " The network is two-mode: every edge runs between two sides. Those are not counted as "
            "groups, and a group may have nodes of both."
        )
    if (components := network["components"]) > 1:
        said += (
            f" The network is disconnected, in {components:,} components. A small one says little, "
            "and may share a group with others."
        )
    if isolated := network["isolated"]:
        said += f" No group holds the {counted(isolated, 'node')} with no edge."
    if network["weighted"]:
        said += " The weights were used."
    if said:
        yield said.strip()
    if network["label_margins"]:
        yield _labels(network)


def _labels(network: Row) -> str:
    margins = network["label_margins"]
    above, q = sum(each > 1 for each in margins), len(margins)
    match = (
        f"Your labels name {q:,} groups, and played no part in the search. The groups found match "
        f"them at {network['ami']:z.2f}, where 1 is perfect and 0 is chance (adjusted mutual "
        "information)."
    )
    if q == 2:
        verdict = "so it could be found" if above else "so no method can be expected to find it"
        return f"{match} Their division is at {margins[0]:.2f} times the threshold, {verdict}."
    if above == q:
        return f"{match} All of yours stand above the threshold, so they could be found."
    return (
        f"{match} Of yours, {above or 'none'} stand{'s' * (above < 2)} above the threshold. "
        "One that does not may be too like another of yours to be told from it."
    )


def table(groups: Sequence[Row]) -> list[list[str]]:
    rows = [
        [str(group["found"]), *(cell(group[name], style) for name, style in COLUMNS.values())]
        for group in groups[:MOST_ROWS]
    ]
    return [["group", *COLUMNS], *rows]


def legend(network: Row) -> list[str]:
    more = network["groups_found"] - MOST_ROWS
    return [
        (f"The table leaves out {counted(more, 'smaller group')}. " if more > 0 else "")
        + "A group's nearest is the one that it is hardest to tell from, and its margin is how "
        "many times the detectability threshold the two stand apart.",
        f"The modularity is {network['modularity']:z.2f}. Set beside a random network with the "
        f"same degrees, the odds are {_odds(network['log_odds'])}. That only compares two models: "
        "a grid, or any network laid out in space, also divides, though it has no natural borders.",
    ]


def _odds(log: float) -> str:
    if abs(log) <= 1:
        return "about even, so these groups are far from certain"
    decades = abs(log) / math.log(10)
    power = f"{decades:.0f}".translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
    odds = f"10{power}" if decades > 3 else f"{float(f'{10**decades:.2g}'):,g}"
    return f"{odds} to 1 {'in favour of' if log > 0 else 'against'} these groups"
