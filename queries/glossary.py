"""What each view and column means, from `glossary.toml`."""

import textwrap
import tomllib
from collections.abc import Iterator
from functools import cache

from queries import catalog
from store.errors import unknown

SHARED = "Shared columns"


@cache
def meanings() -> dict[str, dict[str, str]]:
    """By view, and then by a comma-separated list of columns."""
    return tomllib.loads((catalog.FOLDER / "glossary.toml").read_text(encoding="utf-8"))


def describe(view: str | None = None, markdown: bool = False) -> str:
    grains = catalog.descriptions()
    if view is not None and view not in grains:
        raise unknown("view", view, grains)
    grains = {SHARED: "Most views have these"} | grains
    names = meanings() if view is None else (SHARED, view)
    lines = _markdown if markdown else _plain
    return "\n\n".join("\n".join(lines(name, grains[name].rstrip(".") + ".")) for name in names)


def _plain(view: str, grain: str) -> Iterator[str]:
    yield f"{view}: {grain}"
    for columns, meaning in meanings()[view].items():
        yield textwrap.fill(columns, 100, initial_indent="  ", subsequent_indent="  ")
        yield textwrap.indent(textwrap.fill(meaning.replace("`", ""), 94), " " * 6)


def _markdown(view: str, grain: str) -> Iterator[str]:
    yield f"## {view if view == SHARED else f'`{view}`'}\n\n{grain}\n"
    yield "| Column | Meaning |\n| --- | --- |"
    for columns, meaning in meanings()[view].items():
        names = ", ".join(f"`{name}`" for name in columns.split(", "))
        yield "| " + " | ".join([names, meaning.replace("|", r"\|")]) + " |"
