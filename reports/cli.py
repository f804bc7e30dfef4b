"""What `detectability report` takes and prints."""

from pathlib import Path
from typing import Annotated, Any

import typer

import reports
from queries import DEFAULT_PATH, InputError
from reports.charts import NAMES


def _of_a_chart(text: str, metavar: str, *names: str) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, show_default=False)


def draw(
    out: Annotated[Path, typer.Option(help="The file to write.", metavar="FILE")] = Path(
        "report.html"
    ),
    where: Annotated[
        str,
        typer.Option(
            help="Draw only the points that meet a condition on model, n, k, gamma, delta, "
            "threshold, network or curve.",
            metavar="SQL",
            show_default=False,
        ),
    ] = "",
    chart: Annotated[
        str | None, _of_a_chart(f"Draw just one of: {', '.join(NAMES)}.", "NAME")
    ] = None,
    panels: Annotated[str, _of_a_chart("Only the panels whose titles contain this.", "TEXT")] = "",
    zoom: Annotated[bool, _of_a_chart("Only the region of the threshold.", "", "--zoom")] = False,
    width: Annotated[
        float | None, _of_a_chart("Of the whole picture, in millimetres.", "MM")
    ] = None,
    font_size: Annotated[float | None, _of_a_chart("In points. With --width, 8.", "PT")] = None,
    x_label: Annotated[str | None, _of_a_chart("The horizontal axis's title.", "TEXT")] = None,
    y_label: Annotated[str | None, _of_a_chart("The vertical axis's title.", "TEXT")] = None,
    title: Annotated[str | None, _of_a_chart('The title. "" removes it.', "TEXT")] = None,
    store: Annotated[
        str, typer.Option(help="The folder of results.", metavar="DIR")
    ] = DEFAULT_PATH,
) -> None:
    """Draw the results as one HTML page that works offline, or one chart as SVG, PDF or PNG.

    A chart has a panel for each model and mean degree k. A point is one strength of the groups,
    delta, and the threshold is the strength below which they cannot be found in a large graph.
    The options from --panels to --title go with --chart.

    \b
    Examples:
    detectability report --where "k = 5" --out report.html
    detectability report --chart delta_energy --width 86 --out figure.pdf
    """
    style = {"width": width, "font_size": font_size, "x_label": x_label, "y_label": y_label}
    style["title"] = title
    if chart is not None:
        reports.figure(chart, out, store, zoom, panels, where=where, **style)
        print(f"Wrote {out}.")
        return
    for_a_chart = zoom or panels or any(each is not None for each in style.values())
    if for_a_chart or out.is_dir() or out.suffix.lower() not in (".html", ".htm"):
        raise InputError(
            "The whole report is HTML. Use --out report.html, or for one figure, say, "
            "--chart delta_energy --out figure.pdf."
        )
    html = reports.page(store, where)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(html, encoding="utf-8")
    print(f"Wrote {out}. Open it in a browser: {out.absolute().as_uri()}")
