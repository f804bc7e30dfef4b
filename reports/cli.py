"""What `detectability report` takes and prints."""

from pathlib import Path
from typing import Annotated

import typer

from queries import DEFAULT_PATH, InputError
from reports import CHARTS, figure, page


def draw(
    out: Annotated[Path, typer.Option(help="The file to write.", metavar="FILE")] = Path(
        "report.html"
    ),
    chart: Annotated[
        str | None, typer.Option(help=f"Just one of: {', '.join(CHARTS)}.", metavar="NAME")
    ] = None,
    zoom: Annotated[bool, typer.Option("--zoom", help="With --chart: near the threshold.")] = False,
    panels: Annotated[
        str,
        typer.Option(help="With --chart: the panels whose titles contain this.", metavar="TEXT"),
    ] = "",
    store: Annotated[str, typer.Option(help="The store's folder.", metavar="DIR")] = DEFAULT_PATH,
) -> None:
    """Draw the store's results as one offline HTML file, or a chart as SVG, PDF or PNG."""
    if chart is not None:
        figure(chart, out, store, zoom, panels)
        print(f"Wrote {out}.")
        return
    if zoom or panels or out.is_dir() or out.suffix.lower() not in (".html", ".htm"):
        raise InputError(
            "The whole report is HTML. Use --out report.html, or for one figure, say, "
            "--chart delta_energy --out figure.pdf."
        )
    html = page(store)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(html, encoding="utf-8")
    print(f"Wrote {out}. Open it in a browser: {out.absolute().as_uri()}")
