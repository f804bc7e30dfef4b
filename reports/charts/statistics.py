import altair as alt

from queries import DEFAULT_PATH, Source
from reports.panels import against_delta, measured_and_theory

MEASURED = """
    select
        curve, model, n, k, gamma, delta, mean,
        difference as value, difference_se as se, difference_low as low, difference_high as high,
        -- The code is shown only to tell two versions of a function apart.
        statistic || if(count(distinct code) over (partition by statistic) > 1, ' ' || code[:6], '')
            as statistic
    from statistics
"""
PANEL = """statistic || ': ' || regexp_replace(curve, ' n=\\d+', '') as panel,
    dense_rank() over (order by statistic, model, k, gamma, panel) as place"""


def statistics(store: Source = DEFAULT_PATH) -> alt.FacetChart:
    """Do your own statistics see communities?

    Each statistic's mean less that at δ = 0, with 95% intervals.

    python -m compute.run statistic MODULE:FUNCTION
    """
    data = measured_and_theory(MEASURED, {}, store, panel=PANEL)
    return against_delta(data, "Change in the mean", [], alt.Tooltip("mean:Q", format=".5~g"))
