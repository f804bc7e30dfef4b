"""The SQL files, put in an order in which DuckDB can run them.

`views/NAME.sql` holds the query of the view NAME; a leading underscore marks a building block.
`macros/*.sql` hold `create macro` statements. A statement needs whatever names it mentions.
"""

import re
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path

from store.layout import TABLE_PATTERNS

FOLDER = Path(__file__).parent
REUSED = (
    *("_fits", "_integrals", "delta_energy", "energy_slope", "points", "second_eigenvalue"),
    *("modularity", "theory_residuals", "thresholds", "networks"),
)

HEADER = """\
-- The views of a spectral-detectability store. The toolkit rewrites this file.
-- In the store's folder:  duckdb -init views.sql
-- From elsewhere:         set variable store = 'path/to/store';  and then  .read views.sql

"""

# Wildcards in the store's own path are escaped, and `key=value` folders in it are not columns.
# A variable under a table's name lists the only files to read.
_FILES = """\
create or replace macro {table}_files() as list_transform(
    ifnull(getvariable('{table}'), ['{pattern}']),
    lambda name:
        regexp_replace(ifnull(getvariable('store'), '.'), '[*?[]', '[\\0]', 'g') || '/' || name
);"""
_STORED = """\
create or replace macro stored_{table}() as table
    from read_parquet({table}_files(), hive_partitioning = false);"""


@cache
def statements() -> dict[str, str]:
    """The statement that creates each view and macro, by name."""
    found = {}
    for table, pattern in TABLE_PATTERNS.items():
        found[f"{table}_files"] = _FILES.format(table=table, pattern=pattern)
        found[f"stored_{table}"] = _STORED.format(table=table)
    found["stored_baselines"] = """create or replace macro stored_baselines() as table
    select null::text as curve, null::double as baseline, null::timestamp as stated where false
    union all by name from read_parquet(baselines_files(), allow_empty = true);"""
    for path in sorted(FOLDER.glob("macros/*.sql")):
        for text in re.split(r"(?<=;)\n", path.read_text(encoding="utf-8")):
            if name := re.search(r"^create or replace macro (\w+)", text, re.MULTILINE):
                found[name[1]] = text.strip()
    for path in sorted(FOLDER.glob("views/**/*.sql")):
        query = path.read_text(encoding="utf-8").strip()
        found[path.stem] = f"create or replace view {path.stem} as\n{query};"
    return found


def descriptions() -> dict[str, str]:
    """Each public view's opening sentence."""
    paths = sorted(FOLDER.glob("views/[!_]*.sql"))
    lines = {path.stem: path.read_text(encoding="utf-8").partition("\n")[0] for path in paths}
    return {name: line.removeprefix("-- ").partition(". ")[0] for name, line in lines.items()}


def mentioned(text: str) -> list[str]:
    """The views and macros that a user's query could mean."""
    words = set(re.findall(r"\w+", text.lower()))
    return [name for name in statements() if name in words]


def ordered(names: Iterable[str]) -> list[str]:
    """These views and macros, each after those that it needs."""
    found: dict[str, None] = {}

    def visit(name: str) -> None:
        if name not in found:
            code = re.sub(r"--.*", "", statements()[name])
            # A view may share its name with a column, so count only what is read or called.
            for read, called in re.findall(r"\b(?:from|join) (\w+)|(\w+)\(", code):
                if (needed := read or called) != name and needed in statements():
                    visit(needed)
            found[name] = None

    for name in names:
        visit(name)
    return list(found)


def script(names: Iterable[str], frozen: Collection[str] = ()) -> str:
    """SQL that creates these views and macros. Those in `frozen` are computed once, as tables."""
    return "\n\n".join(
        statements()[name].replace("view", "table", name in frozen) for name in ordered(names)
    )
