import altair as alt

from queries import DEFAULT_PATH, StorePath
from reports.panels import PANEL, SIZE, facets, rows

DATA = f"""
    select
        n, format('{{}}, n = {{}}', replace(signal, '_', ' '), n) as signal,
        theoretical, effective, effective_low,
        ifnull(effective_high, effective) as effective_high, verdict, {PANEL}
    from thresholds
    where effective is not null
    order by place, thresholds.signal, n
"""


def thresholds(store: StorePath = DEFAULT_PATH) -> alt.FacetChart:
    """Where each signal first sees communities

    The point from which a signal's mean stays two standard deviations of one graph beyond its value
    with no communities; an overlap must also gain 0.1. Bars run between the measured points that
    bracket it, and the dotted line is the theoretical threshold. A signal that never gets there is
    left out.
    """
    title = "k_aa − k_ab"
    signals = alt.Chart().encode(alt.Y("signal:N", title=None, sort=None), SIZE)
    tooltip = ["n:Q", "signal:N", alt.Tooltip("effective:Q", format=".2f"), "verdict:N"]
    return facets(
        rows(DATA, store),
        alt.Chart()
        .mark_rule(color="#888888", strokeDash=[2, 3])
        .encode(alt.X("theoretical:Q", title=title)),
        signals.mark_rule(strokeWidth=2).encode(
            alt.X("effective_low:Q", title=title), alt.X2("effective_high:Q")
        ),
        signals.mark_circle(size=60, opacity=1).encode(
            alt.X("effective:Q", title=title), tooltip=tooltip
        ),
        columns=1,
    )
