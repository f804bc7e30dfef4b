"""A network in words: the answer first, and then the evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from textwrap import fill

from queries.output import divisions, null_tests
from queries.output.null_tests import Row
from store.words import counted

WIDTH = 96


@dataclass(frozen=True)
class Section:
    heading: str
    table: list[list[str]]  # with its heading first
    paragraphs: list[str]
    advice: str = ""  # on commands, and so left out of a page

    def text(self) -> str:
        widths = [max(map(len, column)) for column in zip(*self.table, strict=True)]
        rows = (
            "   ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:], strict=True)])
            for row in self.table
        )
        paragraphs = (fill(each, WIDTH) for each in (*self.paragraphs, self.advice))
        parts = self.heading, "\n".join(rows), *paragraphs
        return "\n\n".join(filter(None, parts))

    def html(self, level: int) -> str:
        rows = (
            "".join(
                f"<t{'d' if at else 'h'}>{escape(cell)}</t{'d' if at else 'h'}>" for cell in row
            )
            for at, row in enumerate(self.table)
        )
        table = "".join(f"<tr>{row}</tr>" for row in rows)
        heading = f"<h{level}>{escape(self.heading)}</h{level}>"
        paragraphs = "".join(f"<p>{escape(each)}</p>" for each in self.paragraphs)
        return (
            heading
            + (f'<div class="table"><table>{table}</table></div>' if table else "")
            + paragraphs
        )


@dataclass(frozen=True)
class Reading:
    answer: Section
    groups: Section | None
    nulls: Section | None

    @property
    def sections(self) -> list[Section]:
        return [each for each in (self.answer, self.groups, self.nulls) if each]

    def text(self) -> str:
        return "\n\n".join(each.text() for each in self.sections)

    def html(self) -> str:
        return "".join(each.html(3 if each is self.answer else 4) for each in self.sections)

    _repr_html_ = html


def summaries(networks: Sequence[Row]) -> Section:
    rows = [[row["network"], *null_tests.summary(row)] for row in networks]
    return Section("All the networks", [["network", *null_tests.SUMMARY], *rows], [])


def reading(network: Row, groups: Sequence[Row] = ()) -> Reading:
    """Of a row of `networks`, and its rows of `groups`."""
    sizes = f"{counted(network['nodes'], 'node')}, {counted(network['edges'], 'edge')}"
    title, evidence, nulls = f"{network['network']}: {sizes}", None, None
    advice = ""
    if groups:
        answer = [" ".join(divisions.answer(network, groups)), *divisions.remarks(network)]
        if len(groups) > 1:
            evidence = Section("The groups", divisions.table(groups), divisions.legend(network))
    else:
        answer, advice = ["Its groups were not sought."], "`detectability network` finds them."
    if "nulls" in network:
        heading = null_tests.heading(network)
        table, next_steps = null_tests.table(network), " ".join(null_tests.advice(network))
        nulls = Section(heading, table, null_tests.paragraphs(network), next_steps)
    return Reading(Section(title, [], answer, advice), evidence, nulls)
