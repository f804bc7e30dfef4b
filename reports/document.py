"""The report: every chart in one HTML file that needs no network."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import altair as alt
import jinja2
import vl_convert

import queries
from queries import DEFAULT_PATH, StorePath
from reports.charts.correlation import correlation
from reports.charts.delta_energy import delta_energy
from reports.charts.detection import detection
from reports.charts.eigenvector import eigenvector
from reports.charts.energy_slope import energy_slope
from reports.charts.modularity import modularity
from reports.charts.projection import projection
from reports.charts.residuals import residuals
from reports.charts.second_eigenvalue import second_eigenvalue
from reports.charts.spectrum import spectrum
from reports.charts.thresholds import thresholds

CHARTS = (
    *(delta_energy, energy_slope, second_eigenvalue, spectrum, residuals),
    *(modularity, projection, correlation, eigenvector, detection, thresholds),
)

CURVES = """
    select
        curve,
        count(*) as points,
        sum(points.realizations)::bigint as graphs,
        max(delta_energy_se) filter (delta != 0) as se,
        max(delta_energy_plain_se) filter (delta != 0) as plain_se,
        any_value(alarms) as alarms
    from points left join delta_energy using (curve, delta)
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
    return environment.get_template("page.html.jinja").render(
        curves=queries.sql(CURVES, store).to_dicts(),
        sections=[_section(chart, store) for chart in CHARTS],
        # The bundle must be for the Vega-Lite release that Altair writes for.
        bundle=vl_convert.javascript_bundle(None, alt.SCHEMA_VERSION.rpartition(".")[0]),  # type: ignore[arg-type]
    )


def _section(chart: Callable[[StorePath], alt.FacetChart], store: StorePath) -> dict[str, Any]:
    title, _, caption = (inspect.getdoc(chart) or "").partition("\n\n")
    spec = chart(store).to_dict(validate=False)
    has_data = any(spec["datasets"].values())
    return {"id": chart.__name__, "title": title, "caption": caption, "spec": has_data and spec}
