"""The top of a table: its titles, and the row that names its columns."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ingest.readers.options import Options
from ingest.readers.tables.cells import MISSING, Table, is_number, plain_name

MOST_TITLES = 10
# The headings of an edge's two ends, the surest first.
_NODE = r"_?(node)?_?(id|name)?"
ENDS = [
    (re.compile(f"({source}){_NODE}"), re.compile(f"({target}){_NODE}"))
    for source, target in [
        ("source|src", "target|tgt|dst|dest|destination"),
        ("source|src|from|origin|sender|ego", "target|dst|dest|destination|to|receiver|alter"),
        ("(node|vertex|id|name)_?[1a]", "(node|vertex|id|name)_?[2b]"),
        ("start|head", "end|tail"),
    ]
]
_ANY_SOURCE = re.compile(r"s(ou)?rc|from|origin|sender|ego|node|vertex|id|name|start|head", re.I)
IDENTIFIERS = re.compile(r"|(edge_?|node_?)?(id|idx|index)|edge|key|unnamed_0")


def named_ends(heading: Sequence[str]) -> tuple[int, int] | None:
    if not _ANY_SOURCE.search(" ".join(heading)):
        return None
    names = [*map(plain_name, heading)]
    for roles in ENDS:
        found = [[at for at, name in enumerate(names) if role.fullmatch(name)] for role in roles]
        if all(found):
            return found[0][0], found[1][0]
    return None


def place_of(name: str, heading: Sequence[str]) -> int | None:
    """Of the column with this heading, whatever its case and spacing."""
    for names, sought in ((heading, name), ([*map(plain_name, heading)], plain_name(name))):
        if sought and sought in names:
            return names.index(sought)
    return None


def commented_heading(table: Table) -> list[str]:
    """A last comment such as `# source target weight`, if it has a name for each column."""
    last = next((line for line in table.comments[::-1] if line.strip("#% \n")), "")
    cells = last.strip("#% \n").split(None if table.separator == " " else table.separator or "\t")
    names = [cell.strip() for cell in cells]
    return names if len(names) == table.width and _are_words(names) else []


def count_titles(table: Table, options: Options) -> int:
    """The rows above the header, or above the first edge."""
    if table.named:
        return 0
    sought = [name for name in options.columns if not name.isdigit()]
    for at, row in enumerate(table.head[:MOST_TITLES] if options.header is not False else []):
        has_all = sought and all(place_of(name, row) is not None for name in sought)
        # An edge may happen to hold such words too, so no edge may stand above.
        if (has_all or named_ends(row)) and not any(_recurs(table[x:], options) for x in range(at)):
            return at
    titles = range(min(MOST_TITLES, len(table) - 1))
    return len([*itertools.takewhile(lambda at: _is_title(table[at:], options), titles)])


def _is_title(table: Table, options: Options) -> bool:
    """A title names no node, and has another number of cells than most rows, or a header below."""
    if _recurs(table, options):
        return False
    row, below = table.head[0], table[1:]
    if len([*filter(None, row)]) == 1 or (_heads_numbers(below) and not _recurs(below, options)):
        return True
    usual = Counter(map(len, below.head[::-1])).most_common(1)[0][0]
    spaced, apart = table.separator == " ", table.lines[1] > table.lines[0] + 1
    if all(map(is_number, row)) or len(row) == usual or (len(row) > usual and not spaced):
        return False
    if len(row) == usual - 1 and below.is_distinct(0) and not apart:
        return False  # R gives its row names no heading
    is_prose = spaced and len(row) > 2 and not is_number(row[2])
    return bool(apart or is_prose or _heads_numbers(table))


def has_header(table: Table, options: Options) -> bool | None:
    """Whether the first row names the columns of a list, or None if that cannot be told."""
    if table.named or options.header is not None:
        return table.named or options.header
    row = table.head[0]
    if named_ends(row) or any(not name.isdigit() and name in row for name in options.columns):
        return True
    if not row[0] and len(row) > 2 and table.column(0)[1:].any():  # row numbers have no heading
        return True
    if len(table) < 2 or _recurs(table, options):
        return False
    if _heads_numbers(table):
        return True
    # An edge that stands apart from all the others looks just like a header.
    by_pandas = row == [*map(str, range(len(row)))] and _are_words(table.head[1][:2])
    are_words = _are_words(row[:-1] if row[2:] == ["0"] else row)  # pandas names a series 0
    return None if len(row) > 1 and (are_words or by_pandas) else False


def gives_size(table: Table, options: Options) -> bool:
    """Whether the first row counts the nodes and edges, as `34`, `34 78` or `34 34 78` do."""
    row, m = table.head[0], len(table) - 1
    if options.header is not None or not m or len(row) > 3 or not all(map(str.isdecimal, row)):
        return False
    if len(row) > 1 and not (row[0] == row[-2] and int(row[-1]) == m > 3):
        return False
    nodes = table.holds(np.concatenate([table[1:].column(at) for at in (0, 1)]))
    n, is_node = int(row[0]), nodes[table.codes[len(row) - 1]]
    if len(row) == 1 or nodes.sum() > n or (m > n and not is_node):
        return bool(nodes.sum() <= n)
    if nodes.sum() == n or not is_node:
        raise table.question(
            "the first row may be an edge, or may count the nodes and edges",
            "If it counts them, give --header. If it is an edge, give --no-header.",
        )
    return False


def _recurs(table: Table, options: Options) -> bool:
    """Whether a node of the first row is a node in a later one."""
    if options.layout == "neighbours":
        first, later = np.split(table.codes, [table.widths[0]])
        return bool(table.holds(later)[first].any())
    places = [int(name) - 1 for name in options.columns if name.isdigit() and int(name)] or [0, 1]
    ends = [table.column(at) for at in places]
    return any(one[0] and (two[1:] == one[0]).any() for one in ends for two in ends)


def _heads_numbers(table: Table) -> bool:
    """Whether the first row is words, and one of them stands above a column of numbers."""
    if len(table) < 2 or not _are_words((row := table.head[0])[:2]):
        return False
    columns = itertools.zip_longest(*table.head[1:], fillvalue="")
    return any(
        name not in ("", *MISSING) and not is_number(name) and _are_numbers(cells)
        for name, cells in zip(row, columns, strict=False)
    )


def _are_numbers(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell not in ("", *MISSING)]
    return bool(filled) and all(map(is_number, filled))


def _are_words(cells: Sequence[str]) -> bool:
    return not any(map(is_number, cells))
