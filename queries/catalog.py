"""The SQL files, put in an order in which DuckDB can run them.

`views/NAME.sql` holds the query of the view NAME, and `views/staging/` the steps that users do not
read. A line `-- Reads: a, b` names the views that one is built on. `macros/*.sql` hold `create
macro` statements. A `$name` in a view stands for one of the FRAGMENTS.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path
from string import Template

from queries.fragments import FRAGMENTS

FOLDER = Path(__file__).parent
READS, MACRO = "-- Reads: ", "create or replace macro "
REUSED = (
    *("_fits", "_integrals", "delta_energy", "energy_slope", "points", "second_eigenvalue"),
    *("modularity", "theory_residuals", "thresholds", "networks", "cavity"),
)


@dataclass(frozen=True)
class View:
    query: str
    reads: list[str]
    is_public: bool


@cache
def views() -> dict[str, View]:
    found = {}
    for path in sorted(FOLDER.glob("views/**/*.sql")):
        query = Template(path.read_text(encoding="utf-8").strip()).safe_substitute(FRAGMENTS)
        lines = (line for line in query.splitlines() if line.startswith(READS))
        reads = [name for line in lines for name in line.removeprefix(READS).split(", ")]
        found[path.stem] = View(query, reads, path.parent.name != "staging")
    return found


@cache
def macros() -> dict[str, str]:
    """The statement that creates each, by name."""
    texts = (path.read_text(encoding="utf-8") for path in sorted(FOLDER.glob("macros/*.sql")))
    statements = (each.strip() for text in texts for each in text.split(";\n") if MACRO in each)
    return {each.partition(MACRO)[2].partition("(")[0]: f"{each};" for each in statements}


def descriptions() -> dict[str, str]:
    """Each public view's opening sentence."""
    lines = {
        name: view.query.partition("\n")[0] for name, view in views().items() if view.is_public
    }
    return {name: line.removeprefix("-- ").partition(". ")[0] for name, line in lines.items()}


def summaries() -> list[str]:
    """The views that have no row for each graph. As tables, each is planned only once."""
    return [name for name in views() if name not in ("realizations", "scores", "statistic_values")]


def everything() -> list[str]:
    return [*macros(), *views()]


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def mentioned(text: str) -> list[str]:
    """The views and macros that a user's query could mean."""
    found = words(text)
    return [name for name in everything() if name in found]


@cache
def _needs(name: str) -> list[str]:
    """Macros are known by their names alone, since one too many does no harm."""
    text = views()[name].query if name in views() else macros()[name]
    called = words("\n".join(line.partition("--")[0] for line in text.splitlines())) - {name}
    reads = views()[name].reads if name in views() else []
    return [*(macro for macro in macros() if macro in called), *reads]


def script(names: Iterable[str], frozen: Collection[str] = ()) -> str:
    """SQL that creates these views and macros. Those in `frozen` are computed once, as tables."""
    graph, waiting = {}, [*names]
    for name in waiting:
        if name not in graph:
            graph[name] = _needs(name)
            waiting += graph[name]

    def statement(name: str) -> str:
        if name in macros():
            return macros()[name]
        kind = "table" if name in frozen else "view"
        return f"create or replace {kind} {name} as\n{views()[name].query};"

    return "\n\n".join(map(statement, TopologicalSorter(graph).static_order()))
