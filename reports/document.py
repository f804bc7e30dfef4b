"""The report: every chart in one HTML file that needs no network, or one chart as a figure."""

import inspect
import json
import re
import resource
from collections import defaultdict
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import altair as alt
import jinja2
import vl_convert

import queries
import reports
from queries import DEFAULT_PATH, InputError, Source, StorePath
from reports import budget
from reports.charts import NAMES
from reports.opening import opening
from reports.panels import sizes_in

CHARTS = {name: getattr(reports, name) for name in NAMES}
V8_BYTES = 70e9  # of address space, which it reserves and hardly uses
FIGURES = (".svg", ".pdf", ".png")

CURVES = """
    select
        curve,
        own_axis(curve) is not null as own,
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


def page(store: StorePath = DEFAULT_PATH) -> str:
    """The report's HTML."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    with queries.snapshot(store) as views:
        sections = {name: _section(chart, views) for name, chart in CHARTS.items()}
        specs = {name: section["spec"] for name, section in sections.items() if section["spec"]}
        fitted = budget.fit({name: spec["datasets"]["rows"] for name, spec in specs.items()})
        for name, (rows, sections[name]["left_out"]) in fitted.items():
            _show(specs[name], rows, zoom=False)
        curves = queries.sql(CURVES, views).to_dicts()
        return environment.get_template("page.html.jinja").render(
            opening=opening(views),
            built_in=not all(row["own"] for row in curves),
            curves=curves,
            alarms=[row for row in curves if row["alarms"]],
            sections=sections.values(),
            **_networks(views),
            most=budget.MOST_LISTED,
            bundle=_bundle(),
        )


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


def _section(chart: Callable[[Source], alt.FacetChart], store: Source) -> dict[str, Any]:
    question, caption, command = (inspect.getdoc(chart) or "").split("\n\n")
    drawn = chart(store)
    datasets, drawn.datasets = drawn.datasets, alt.Undefined  # Altair would walk every value
    spec = drawn.to_dict(validate=False) | {"datasets": datasets}
    sql, has_data = spec.pop("usermeta")["sql"], any(spec["datasets"].values())
    texts = {"id": chart.__name__, "question": question, "caption": caption, "command": command}
    return texts | {"sql": sql, "spec": has_data and spec}


def _show(spec: dict[str, Any], rows: list[dict[str, Any]], zoom: bool) -> None:
    spec["datasets"]["rows"] = rows
    for parameter in spec["params"]:
        parameter["value"] = zoom if parameter["name"] == "zoom" else sizes_in(rows)


@lru_cache(maxsize=1)
def _words(title: str) -> str:
    """With a space around each word, number and sign, so that k = 5 is no part of k = 50."""
    return " ".join(["", *re.findall(r"-?\d[\d.]*(?:e[-+]?\d+)?\b|\w+|\S", title), ""])


def figure(
    name: str, out: StorePath, store: StorePath = DEFAULT_PATH, zoom: bool = False, panels: str = ""
) -> None:
    """Write one chart as SVG, PDF or PNG, with only the panels whose titles contain `panels`."""
    path = Path(out)
    if name not in CHARTS:
        raise InputError(f"There is no chart {name!r}. Valid: {', '.join(CHARTS)}.")
    if (ending := path.suffix.lower()) not in FIGURES:
        raise InputError(
            f"A chart is SVG, PDF or PNG, and {out} is not. Use, say, --out {name}.pdf."
        )
    if 0 <= (limit := resource.getrlimit(resource.RLIMIT_AS)[0]) < V8_BYTES:
        raise InputError(
            f"Drawing a figure reserves {V8_BYTES / 1e9:.0f} GB of address space, and `ulimit -v` "
            f"allows {limit / 1e9:.0f}. Lift that limit, or write the HTML report and save the "
            "chart from its menu."
        )
    section = _section(CHARTS[name], store)
    if not (spec := section["spec"]):
        raise InputError(f"The store has no rows for {name}. To add some: {section['command']}")
    rows, sought = spec["datasets"]["rows"], _words(panels)
    if not (chosen := [row for row in rows if sought in _words(row["panel"]) or not panels]):
        titles = "; ".join([*dict.fromkeys(row["panel"] for row in rows)][: budget.MOST_PANELS])
        raise InputError(f"No panel's title contains {panels!r}. They include: {titles}.")
    if zoom and not any("threshold" in row for row in chosen):
        raise InputError(f"{name} has no threshold here to zoom on. Leave out --zoom.")
    _show(spec, chosen, zoom)
    options = {"scale": 2} if ending == ".png" else {}
    image = getattr(vl_convert, f"vegalite_to_{ending[1:]}")(json.dumps(spec), **options)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(image.encode() if isinstance(image, str) else image)
