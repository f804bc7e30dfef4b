import altair as alt

from reports.marks import INK, NODES, by_size, dots, strength, strokes, upright
from reports.plot import Column, Plot
from reports.rows import Rows
from reports.selects import PANEL

DATA = f"""
    select
        n,
        case signal
            when 'lambda_2_abs' then 'second eigenvalue'
            when 'modularity_lambda' then 'modularity eigenvalue'
            when 'energy' then signal
            else method_name(regexp_replace(signal, '_overlap$', ''))
        end as signal,
        theoretical, effective, effective_low,
        ifnull(effective_high, effective) as effective_high, verdict, theory_cavity, {PANEL}
    from thresholds
    where effective is not null
        and (not is_own_model(curve) or curve in (select curve from _baselines))
    order by place, thresholds.signal like '%overlap', thresholds.signal, n
"""
TABLE = [
    NODES,
    Column("signal", "signal", None),
    Column("effective", "effective_threshold", ".2f"),
    *(Column(f"effective_{end}", end, ".2f", f"interval, {end}") for end in ("low", "high")),
    Column("theoretical", "theoretical_threshold", ".2f"),
    Column("verdict", "verdict", None),
]


def thresholds(rows: Rows) -> Plot:
    """Where does each signal first see the groups?

    A point is a signal's effective threshold: from there on, it stands clear of its own noise in
    graphs with no groups. A method's signal is its overlap, which can rise before its eigenvalue
    does. A bar runs between the measured strengths that bracket the point. The
    theoretical threshold is that of an infinite graph, so in a finite one the effective threshold
    can fall below it as well as above. A signal that never stands clear is left out.

    detectability run study energy-fig2
    """
    (colour, shape), everything = by_size(rows), alt.Chart()
    drawn = {"theoretical": "threshold", "theory_cavity": "cavity theory"}
    lines = strokes([], *(line for field, line in drawn.items() if any(field in x for x in rows)))
    signals = everything.encode(alt.Y("signal:N"), alt.YOffset("n:N"))
    layers = [
        upright(everything.transform_calculate(line="'threshold'"), alt.X("theoretical:Q"), lines),
        signals.mark_rule(strokeWidth=2).encode(
            alt.X("effective_low:Q"), alt.X2("effective_high:Q"), colour
        ),
        signals.transform_filter("isValid(datum.theory_cavity)")
        .mark_point(shape="stroke", angle=90, size=150, color=INK, opacity=1)
        .encode(alt.X("theory_cavity:Q")),
        dots(signals.encode(alt.X("effective:Q"), colour), shape, TABLE),
    ]
    return Plot(
        alt.X(title=strength(rows).title),
        alt.Y(title=None, sort=None, axis=alt.Axis(labelLimit=150)),
        layers,
        TABLE,
        lines=max(5, len({row["signal"] for row in rows})),
    )
