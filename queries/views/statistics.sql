-- One row a point and statistic of your own: its mean, and its difference from the baseline's.
-- A changed function has another `code`, and so rows of its own.
-- Reads: statistic_values, _baselines
with means as (
    select
        curve, model, n, k, gamma, delta, statistic, code,
        count(value) as realizations,
        count(*) - count(value) as undefined,
        avg(value) as mean,
        standard_error(value) as mean_se
    from statistic_values
    group by curve, model, n, k, gamma, delta, statistic, code
),

paired as (
    select
        *,
        delta = curve_baseline(curve, stated_baseline) as is_baseline,
        any_value({graphs: realizations, mean: mean, se: mean_se}) filter (is_baseline)
            over (partition by curve, model, n, k, gamma, statistic, code) as base
    from means left join _baselines using (curve)
),

differences as (
    select
        *,
        mean - base.mean as difference,
        if(is_baseline, 0, sqrt(mean_se ^ 2 + base.se ^ 2)) as difference_se,
        mean_se ^ 4 / (realizations - 1) + base.se ^ 4 / (base.graphs - 1) as satterthwaite,
        if(is_baseline, 0, t95(pooled_dof(difference_se ^ 2, satterthwaite)) * difference_se) as margin
    from paired
)

select
    * exclude (stated_baseline, is_baseline, base, satterthwaite, margin),
    difference - margin as difference_low,
    difference + margin as difference_high
from differences
order by model, n, k, gamma, curve, statistic, code, delta
