import altair as alt

from queries import DEFAULT_PATH, Source
from reports.panels import against_delta, measured_and_theory

MEASURED = """
    select
        curve, model, n, k, gamma, delta, mean,
        if(based, difference, mean) as value,
        if(based, difference_se, mean_se) as se,
        if(based, difference_low, mean - t95(realizations - 1) * se) as low,
        2 * value - low as high,
        -- The code is shown only to tell two versions of a function apart.
        statistic || if(count(distinct code) over (partition by statistic) > 1, ' ' || code[:6], '')
            || if(based, '', ' (mean)') as statistic
    from (select *, count(difference) over (partition by curve, code) > 0 as based from statistics)
"""
PANEL = """statistic || ': ' || curve_family(curve) as panel,
    dense_rank() over (order by statistic, model, k, gamma, panel) as place,
    own_axis(curve) as axis"""


def statistics(store: Source = DEFAULT_PATH) -> alt.FacetChart:
    """How do your own statistics move?

    Each statistic's mean less that at the baseline, with 95% intervals. With no baseline, the mean.

    detectability statistic MODULE:FUNCTION
    """
    data = measured_and_theory(MEASURED, {}, store, panel=PANEL)
    return against_delta(data, "Change in the mean", [], alt.Tooltip("mean:Q", format=".5~g"))
