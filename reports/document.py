"""The report: every chart in one HTML file that needs no network."""

import textwrap
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

import altair as alt
import jinja2
import vl_convert

import queries
from queries import DEFAULT_PATH, Source, StorePath
from reports import budget, plot
from reports.charts import NAMES
from reports.figures import Definition, definition, specification
from reports.findings import findings
from reports.opening import what_was_run
from reports.rows import Rows, outside_zoom, read

CURVES = """
    select
        curve,
        count(*) as points,
        sum(points.realizations)::bigint as graphs,
        max(delta_energy_se) filter (delta != 0) as se,
        max(delta_energy_plain_se) filter (delta != 0) as plain_se,
        any_value(alarms) as alarms
    from (from points where is_model(model)) as points left join delta_energy using (curve, delta)
    left join (
        select curve, list(delta order by delta) as alarms
        from control_audit where alarm group by all
    ) using (curve)
    group by points.model, points.k, points.n, curve
    order by points.model, points.k, points.n, curve
"""
# What the page's script needs, to lay the panels out again for the screen in hand.
SIZES = {
    "font": plot.SCREEN_FONT,
    "leastPanel": plot.LEAST_PANEL,
    "widestPanel": plot.WIDEST_PANEL,
    "margin": plot.MARGIN,
}


def page(store: StorePath = DEFAULT_PATH, where: str = "") -> str:
    """The report's HTML. `where` is a condition in SQL on the points to show."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "template"), autoescape=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    with queries.part(store, where) as views:
        sections, curves = _sections(views), queries.sql(CURVES, views).to_dicts()
        names, networks = queries.titles(row["curve"] for row in curves), _networks(views)
        found = [each for each in findings(views) if each.section in sections]
        lead = found[0].section if found else None
        return environment.get_template("page.html.jinja").render(
            where=where,
            what_was_run=what_was_run(views),
            findings=found,
            lead=sections.pop(lead) if lead else None,
            sections=sections.values(),
            curves=[row | {"name": names[row["curve"]]} for row in curves],
            **networks,
            most=budget.MOST_LISTED,
            sizes=SIZES,
            bundle=_bundle(),
        )


def _sections(store: Source) -> dict[str, dict[str, Any]]:
    """Those of the charts that have rows."""
    found = {name: definition(name) for name in NAMES}
    fitted = budget.fit({name: read(each.sql, store) for name, each in found.items()})
    return {
        name: _section(found[name], rows) | {"id": name, "part": NAMES[name], "left_out": left_out}
        for name, (rows, left_out) in fitted.items()
        if rows
    }


def _section(found: Definition, rows: Rows) -> dict[str, Any]:
    drawn = found.plot(rows)
    columns, panel = plot.grid(drawn, rows, 2 * plot.SCREEN_WIDTH, plot.SCREEN_FONT)
    chart = {
        "spec": specification(plot.laid_out(drawn, rows, columns, panel, plot.SCREEN_FONT, False)),
        "aspect": None if drawn.lines else drawn.aspect,
        "legendEntry": plot.legend_entry(rows),
        "outside": outside_zoom(rows, drawn.reach) if drawn.reach else [],
        "table": [("panel", "panel"), *(column[:2] for column in drawn.table)],
        "tableLayer": drawn.table_layer,
    }
    sql = textwrap.dedent(found.sql).strip()
    return {"question": found.question, "caption": found.caption, "sql": sql, "chart": chart}


def _networks(store: Source) -> dict[str, Any]:
    networks, groups = queries.sql("from networks", store).to_dicts(), defaultdict(list)
    for row in queries.sql("from groups", store).to_dicts():
        groups[row["id"]].append(row)
    listed = networks[: budget.MOST_LISTED]
    return {
        "networks": networks,
        "summary": queries.summaries(listed) if len(listed) > 1 else None,
        "readings": [queries.reading(row, groups[row["id"]]) for row in listed],
    }


@cache
def _bundle() -> str:
    """Vega's scripts, for the Vega-Lite release that Altair writes for.

    With no snippet of ours, vl-convert would start V8, which dies under a limit on address space.
    """
    release: Any = alt.SCHEMA_VERSION.rpartition(".")[0]
    return vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed", release)
