import altair as alt

from reports.marks import (
    ERROR,
    INK,
    INTERVAL,
    NODES,
    along,
    by_size,
    dots,
    layer,
    strength,
    strokes,
)
from reports.plot import Column, Plot
from reports.rows import Rows
from reports.selects import PANEL

DATA = f"""
    select
        'measured' as layer, n, delta, residual as value, observed_se as se, z,
        if(theory = 'paper', 'Böttcher et al.', theory || ' theory') as line,
        value - 1.96 * se as low, value + 1.96 * se as high, threshold(k) as threshold, {PANEL}
    from theory_residuals
    where quantity = 'delta_energy'
    order by place, n, line, delta
"""


def residuals(rows: Rows) -> Plot:
    """How far is ΔE from theory?

    Each point is the measured ΔE less a theory's, so a perfect theory would lie along zero. All
    assume many nodes, and all but the cavity theory also assume a large mean degree.

    detectability run study energy-fig3
    """
    (colour, shape), value = by_size(rows), Column("value", "residual", ".4~f", "ΔE less theory")
    table = [NODES, strength(rows), Column("line", "theory", None), value, ERROR]
    table.append(Column("z", "residual_in_errors", ".1f"))
    measured, y = layer("measured").encode(alt.X("delta:Q"), colour), alt.Y("value:Q")
    band = alt.Y("low:Q"), alt.Y2("high:Q"), alt.Detail("line:N")
    layers = [
        alt.Chart().mark_rule(color=INK, strokeWidth=0.5).encode(alt.Y(datum=0)),
        measured.mark_area(opacity=0.2).encode(*band),
        measured.mark_line().encode(y, *strokes(rows, INTERVAL)),
        dots(measured.encode(y), shape, table),
    ]
    return Plot(along(rows), alt.Y(title=value.title), layers, table, reach=1.6)
