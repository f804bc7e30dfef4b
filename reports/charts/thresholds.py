import altair as alt

from queries import DEFAULT_PATH, Source
from reports.panels import INK, PANEL, SIZE, axis_title, dots, facets, method_name, rows

DATA = f"""
    select
        n,
        case signal
            when 'lambda_2_abs' then '|λ₂|'
            when 'modularity_lambda' then 'modularity λ'
            when 'energy' then signal
            else {method_name("regexp_replace(signal, '_overlap$', '')")} || ' overlap'
        end as signal,
        theoretical, effective, effective_low,
        ifnull(effective_high, effective) as effective_high, verdict, theory_cavity, {PANEL}
    from thresholds
    where effective is not null
        and (not is_own_model(curve) or curve in (select curve from _baselines))
    order by place, thresholds.signal, n
"""


def thresholds(store: Source = DEFAULT_PATH) -> alt.FacetChart:
    """Where does each signal first see communities?

    The point from which a signal's mean stays two standard deviations of one graph beyond its value
    with no communities; an overlap must also gain 0.1. Bars run between the measured points that
    bracket it, and a dotted line is any theoretical threshold. A tick marks what the cavity
    theory predicts for |λ₂|. A signal that never gets there is left out, and so is a model of your
    own that states no baseline.

    detectability run study energy-fig2
    """
    data = rows(DATA, store)
    title = axis_title(data)
    signals = alt.Chart().encode(
        alt.Y("signal:N", title=None, sort=None, axis=alt.Axis(labelLimit=220)),
        alt.YOffset("n:N"),
        SIZE,
    )
    tooltip = ["n:Q", "signal:N", alt.Tooltip("effective:Q", format=".2f"), "verdict:N"]
    return facets(
        data,
        alt.Chart()
        .mark_rule(color="#888888", strokeDash=[2, 3])
        .encode(alt.X("theoretical:Q", title=title)),
        signals.mark_rule(strokeWidth=2).encode(
            alt.X("effective_low:Q", title=title), alt.X2("effective_high:Q")
        ),
        signals.transform_filter("isValid(datum.theory_cavity)")
        .mark_point(shape="stroke", angle=90, size=150, strokeWidth=2, opacity=1)
        .encode(alt.X("theory_cavity:Q", title=title), color=alt.value(INK)),
        dots(signals.encode(alt.X("effective:Q", title=title)), tooltip),
        height=max(170, 24 * len({row["signal"] for row in data.values})),
    )
