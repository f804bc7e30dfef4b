"""One chart by its name: as an Altair chart, or as a file for a journal."""

import inspect
import json
import re
import resource
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import altair as alt
import vl_convert

import queries
from queries import DEFAULT_PATH, InputError, Source, StorePath
from reports.charts import NAMES
from reports.plot import SCREEN_FONT, SCREEN_WIDTH, WIDEST_PANEL, Chart, Plot, grid, laid_out
from reports.rows import Rows, outside_zoom, read

V8_BYTES = 70e9  # of address space, which the renderer reserves and hardly uses
ENDINGS = (".svg", ".pdf", ".png")
POINTS_A_MILLIMETRE = 72 / 25.4
PRINT_FONT, PRINT_DPI = 8, 600
LIMITS = {"width": (30, 1000, "millimetres"), "font_size": (4, 48, "points")}


class Definition(NamedTuple):
    sql: str
    plot: Callable[[Rows], Plot]
    question: str
    caption: str
    command: str


def definition(name: str) -> Definition:
    if name not in NAMES:
        raise InputError(f"There is no chart {name!r}. Valid: {', '.join(NAMES)}.")
    module = import_module(f"reports.charts.{name}")
    plot = getattr(module, name)
    return Definition(module.DATA, plot, *(inspect.getdoc(plot) or "").split("\n\n"))


def chart(
    name: str,
    store: Source = DEFAULT_PATH,
    zoom: bool = False,
    panels: str = "",
    *,
    where: str = "",
    width: float | None = None,
    font_size: float | None = None,
    x_label: str | None = None,
    y_label: str | None = None,
    title: str | None = None,
) -> Chart:
    """An Altair chart. With one panel it is a plain one, which takes `.properties` and `.encode`.

    `where` is a condition in SQL on the points, and `panels` keeps the panels whose titles contain
    those words. `zoom` keeps the region of the threshold. `width` is that of the whole picture, in
    millimetres, and `font_size` is in points. An empty `title` removes a lone panel's own.
    """
    found = definition(name)
    _require_in_range(width=width, font_size=font_size)
    with queries.part(store, where, found.sql) as views:
        rows = read(found.sql, views, panels)
    plot = found.plot(rows)
    if zoom and rows:
        if not (plot.reach and any("threshold" in row for row in rows)):
            raise InputError(f"{name} has no threshold here to zoom on. Leave out --zoom.")
        hidden = set(outside_zoom(rows, plot.reach))
        rows = [row for at, row in enumerate(rows) if at not in hidden]
    plot = replace(
        plot,
        x=plot.x if x_label is None else plot.x.title(x_label),
        y=plot.y if y_label is None else plot.y.title(y_label),
        title=title,
    )
    if width is not None and rows:
        return _fitted(plot, rows, width, font_size or PRINT_FONT)
    font = font_size or SCREEN_FONT
    columns, panel = grid(plot, rows, SCREEN_WIDTH, font)
    return laid_out(plot, rows, columns, min(panel, WIDEST_PANEL * SCREEN_FONT), font)


def _require_in_range(**settings: float | None) -> None:
    for name, value in settings.items():
        low, high, unit = LIMITS[name]
        if value is not None and not (isinstance(value, int | float) and low <= value <= high):
            raise InputError(f"{name} = {value!r} is out of range. Give {low} to {high} {unit}.")


def _fitted(plot: Plot, rows: Rows, millimetres: float, font: float) -> Chart:
    """Only drawing it shows how much room the labels take, so it is drawn and then corrected."""
    width = millimetres * POINTS_A_MILLIMETRE
    columns, guess = grid(plot, rows, width, font)
    # A long legend can be the widest part, and is then folded into one column.
    for legend in ({}, {"columns": 1}):
        panel = guess
        for _ in range(3):
            if panel < 4 * font:
                break
            drawn = laid_out(plot, rows, columns, panel, font)
            drawn.config["legend"] |= legend
            spare = width - float(_rendered(drawn, ".svg").split(b' width="')[1].split(b'"')[0])
            if 0 <= spare <= 2 * columns:
                drawn.padding = {"left": 5, "top": 5, "bottom": 5, "right": 5 + spare}
                return drawn
            panel += spare / columns - 1
    raise InputError(
        f"The labels do not fit in {millimetres:g} mm at {font:g} points. "
        "Give a larger --width or a smaller --font-size."
    )


def specification(drawn: Chart) -> dict[str, Any]:
    datasets, drawn.datasets = drawn.datasets, alt.Undefined  # Altair would walk every value
    spec = drawn.to_dict(validate=False) | {"datasets": datasets}
    drawn.datasets = datasets
    return spec


def _rendered(drawn: Chart, ending: str, **options: float) -> bytes:
    if 0 <= (limit := resource.getrlimit(resource.RLIMIT_AS)[0]) < V8_BYTES:
        raise InputError(
            f"Drawing a figure reserves {V8_BYTES / 1e9:.0f} GB of address space, and `ulimit -v` "
            f"allows {limit / 1e9:.0f}. Lift that limit, or write the HTML report and save the "
            "chart from there."
        )
    convert = getattr(vl_convert, f"vegalite_to_{ending[1:]}")
    image = convert(json.dumps(specification(drawn)), **options)
    return image.encode() if isinstance(image, str) else image


def figure(
    name: str,
    out: StorePath,
    store: StorePath = DEFAULT_PATH,
    zoom: bool = False,
    panels: str = "",
    **options: Any,
) -> None:
    """Write a chart as SVG, PDF or PNG. The options are those of `chart`."""
    path, command = Path(out).expanduser(), definition(name).command
    if (ending := path.suffix.lower()) not in ENDINGS:
        raise InputError(
            f"A chart is SVG, PDF or PNG, and {out} is not. Use, say, --out {name}.pdf."
        )
    drawn = chart(name, store, zoom, panels, **options)
    if not drawn.datasets["rows"]:
        among = " that meet --where" if options.get("where") else ""
        raise InputError(f"The store has no rows for {name}{among}. To add some: {command}")
    for_print = options.get("width") is not None
    if ending == ".png":
        image = _rendered(drawn, ending, **({"ppi": PRINT_DPI} if for_print else {"scale": 2}))
    else:
        image = _rendered(drawn, ending)
    if ending == ".svg" and for_print:  # or its units would be pixels, which are 3/4 of a point
        image = re.sub(rb'( (?:width|height)="[\d.]+)"', rb'\1pt"', image, count=2)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(image)


def _named(name: str) -> Callable[..., Chart]:
    found, function = definition(name), partial(chart, name)
    function.__doc__ = f"{found.question}\n\n{found.caption}\n\n{inspect.getdoc(chart)}"
    return function


CHARTS = {name: _named(name) for name in NAMES}
