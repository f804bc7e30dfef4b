"""The models and their curves, in words."""

import json
from collections import Counter
from collections.abc import Iterable

from store.curves import read_settings, references

MODEL_NAMES = {
    "ppm": "planted partition",
    "sbm": "stochastic block model",
    "dcsbm": "degree-corrected block model",
    "regular": "regular planted partition",
    "powerlaw": "power-law planted partition",
    "lfr": "LFR benchmark",
}
NULL_NAMES = {
    "degree": "nulls with the same degrees",
    "er": "Erdős–Rényi nulls with as many edges",
    "shuffled-weights": "nulls with the same degrees and shuffled weights",
    "two-mode": "nulls with the same degrees and sides",
    "strengths": "nulls with the same strengths",
}
_SYMBOLS = {"gamma": "γ", "beta": "β"}


def in_words(curve: str) -> str:
    """Such as `planted partition, n = 1000, k = 5`. A user's own names keep their spelling."""
    name, settings = read_settings(curve)
    values = {key: json.loads(text) if text[0] == '"' else text for key, text in settings.items()}
    if values.pop("code", None):
        return ", ".join([name, *(f"{key} = {x}" for key, x in values.items() if key != "axis")])
    if name == "network":
        return values["name"]
    if name == "null":
        return NULL_NAMES[values["kind"]]
    parts = (
        f"given {key}" if text[0] == "#" else f"{_SYMBOLS.get(key, key)} = {text}"
        for key, text in values.items()
    )
    return ", ".join([MODEL_NAMES.get(name, name), *parts])


def titles(curves: Iterable[str]) -> dict[str, str]:
    """Each in words. Only those that would read alike get the start of a hash."""
    words = {curve: in_words(curve) for curve in curves}
    uses = Counter(words.values())

    def mark(curve: str) -> str:
        hashes = references(curve) or {read_settings(curve)[1].get("code", curve)}
        return " ".join(sorted(each.strip('"#')[:6] for each in hashes))

    return {curve: f"{x} ({mark(curve)})" if uses[x] > 1 else x for curve, x in words.items()}
