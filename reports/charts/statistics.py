from reports.marks import against_delta
from reports.plot import Column, Plot
from reports.rows import Rows
from reports.selects import measured_and_theory

MEASURED = """
    select
        curve, model, n, k, gamma, delta, realizations, mean,
        if(based, difference, mean) as value,
        if(based, difference_se, mean_se) as se,
        if(based, difference_low, mean - t95(realizations - 1) * se) as low,
        2 * value - low as high,
        -- The code is shown only to tell two versions of a function apart.
        statistic || if(count(distinct code) over (partition by statistic) > 1, ' ' || code[:6], '')
            || if(based, '', ' (mean)') as statistic
    from (select *, count(difference) over (partition by curve, code) > 0 as based from statistics)
"""
PANEL = """curve_family(curve) as panel,
    dense_rank() over (order by statistic, model, k, gamma, panel) as place,
    own_axis(curve) as axis"""
DATA = measured_and_theory(MEASURED, {}, panel=PANEL, detail="statistic")


def statistics(rows: Rows) -> Plot:
    """How do the added statistics move?

    Each point is a statistic's mean, less its mean with no groups. Where a model has no such
    baseline, the panel's title says that it shows the mean itself.

    detectability statistic MODULE:FUNCTION
    """
    return against_delta(rows, "change", "Change in the mean", Column("mean", "mean", ".5~g"))
