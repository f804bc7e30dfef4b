"""The text of a curve, such as `ppm n=1000 k=5`, which is part of every row's key."""

import re

_SETTING = re.compile(r'(\w+)=("(?:[^"\\]|\\.)*"|\S+)')


def read_settings(curve: str) -> tuple[str, dict[str, str]]:
    """The model's name, and each setting as it is spelt."""
    name, _, rest = curve.partition(" ")
    return name, dict(_SETTING.findall(rest))


def references(curve: str) -> set[str]:
    """The hashes of the networks and long lists that the curve needs the store to keep."""
    settings = read_settings(curve)[1]
    if "code" in settings:  # a user's model, whose settings mean what they like
        return set()
    named = {settings[key].strip('"') for key in ("id", "structure") if key in settings}
    return named | {text for text in settings.values() if text.startswith("#")}
