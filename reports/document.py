"""The report: every chart in one HTML file that needs no network, or one chart as a figure."""

import inspect
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import altair as alt
import jinja2
import vl_convert

import queries
from queries import DEFAULT_PATH, InputError, Source, StorePath
from reports.charts import CHARTS
from reports.opening import opening
from reports.panels import MODELS, sizes_in

FIGURES = (".svg", ".pdf", ".png")

CURVES = f"""
    select
        curve,
        count(*) as points,
        sum(points.realizations)::bigint as graphs,
        max(delta_energy_se) filter (delta != 0) as se,
        max(delta_energy_plain_se) filter (delta != 0) as plain_se,
        any_value(alarms) as alarms
    from (from points where {MODELS}) as points left join delta_energy using (curve, delta)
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
        return environment.get_template("page.html.jinja").render(
            opening=opening(views),
            curves=queries.sql(CURVES, views).to_dicts(),
            sections=[_section(chart, views) for chart in CHARTS.values()],
            readings=[*map(queries.reading, queries.sql("from networks", views).to_dicts())],
            bundle=_bundle(),
        )


@cache
def _bundle() -> str:
    """Vega's scripts, for the Vega-Lite release that Altair writes for."""
    return vl_convert.javascript_bundle(None, alt.SCHEMA_VERSION.rpartition(".")[0])  # type: ignore[arg-type]


def _section(chart: Callable[[Source], alt.FacetChart], store: Source) -> dict[str, Any]:
    question, caption, command = (inspect.getdoc(chart) or "").split("\n\n")
    spec = chart(store).to_dict(validate=False)
    sql, has_data = spec.pop("usermeta")["sql"], any(spec["datasets"].values())
    texts = {"id": chart.__name__, "question": question, "caption": caption, "command": command}
    return texts | {"sql": sql, "spec": has_data and spec}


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
    section = _section(CHARTS[name], store)
    if not (spec := section["spec"]):
        raise InputError(f"The store has no rows for {name}. To add some: {section['command']}")
    ((key, rows),) = spec["datasets"].items()
    spec["datasets"][key] = [row for row in rows if panels in row["panel"]]
    if not spec["datasets"][key]:
        titles = "; ".join(dict.fromkeys(row["panel"] for row in rows))
        raise InputError(f"No panel's title contains {panels!r}. They are: {titles}.")
    for parameter in spec["params"]:
        parameter["value"] = (
            zoom if parameter["name"] == "zoom" else sizes_in(spec["datasets"][key])
        )
    options = {"scale": 2} if ending == ".png" else {}
    image = getattr(vl_convert, f"vegalite_to_{ending[1:]}")(json.dumps(spec), **options)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(image.encode() if isinstance(image, str) else image)
