"""What was run, in words."""

from typing import Any

import queries
from queries import Source, counted, listed
from reports.findings import RACED

MOST_NAMED = 4  # values in a sentence, beyond which it gives their range
MODELS = """
    select
        model, any_value(is_own_model(curve)) as own, sum(realizations)::bigint as graphs,
        list(distinct n) filter (n is not null) as n, list(distinct k) filter (k is not null) as k
    from points where is_model(model) group by model order by graphs desc, model
"""
NETWORKS = "select network, nulls from networks order by network, nulls"
METHODS = f"select distinct method_name(label) as name from detection where {RACED} order by all"
MEANINGS = {
    "ppm": "two equal groups, with each edge drawn by chance",
    "sbm": "groups of any sizes, with each edge drawn by chance",
    "dcsbm": "groups whose nodes differ widely in degree",
    "regular": "two equal groups, whose nodes all have the same degree",
    "powerlaw": "two equal groups, with a few nodes of very high degree",
    "lfr": "many groups, of unequal sizes and degrees",
}
K_MEANINGS = {"powerlaw": "degrees that are multiples of "}


def what_was_run(store: Source) -> list[str]:
    said = [*map(_sampled, queries.sql(MODELS, store).to_dicts())]
    if methods := queries.sql(METHODS, store)["name"].to_list():
        said.append(f"{counted(len(methods), 'method')} of finding the groups: {listed(methods)}.")
    if networks := queries.sql(NETWORKS, store).rows():
        names = [*dict.fromkeys(name for name, _ in networks)]
        which = f" ({listed(names)})" if len(names) <= MOST_NAMED else ""
        nulls = _values([count or 0 for _, count in networks])
        said.append(
            f"{counted(len(names), 'real network')}{which}, set beside {nulls} nulls: random "
            "networks that are made to match."
        )
    return said


def _sampled(row: dict[str, Any]) -> str:
    model = row["model"]
    if row["own"] or model not in MEANINGS:
        name, meaning = f"model {model}", ""  # its k may mean anything
    else:
        name = f"{queries.MODEL_NAMES[model]} ({MEANINGS[model]})"
        meaning = K_MEANINGS.get(model, "a mean degree of ")
    sizes = [f"n = {_values(row['n'])} nodes"] if row["n"] else []
    sizes += [f"{meaning}k = {_values(row['k'])}"] if row["k"] else []
    having = f", with {listed(sizes)}" if sizes else ""
    return f"{counted(row['graphs'], 'random graph')} of the {name}{having}."


def _values(values: list[float]) -> str:
    texts = [f"{value:,.10g}" for value in sorted(set(values))]
    return listed(texts, "or") if len(texts) <= MOST_NAMED else f"{texts[0]} to {texts[-1]}"
