-- One row a curve and signal: the delta above which the signal sees communities.
-- The rule: the signal's mean stays two standard deviations of one delta = 0 graph above theirs.
-- An overlap must also gain 0.1, since below the threshold it creeps up by amounts of order 1/√n.
-- That is a property of the ensembles, so more rows refine it and do not move it.
with means as (
    select
        curve, model, n, k, gamma, delta, signal,
        curve_threshold(model, k, any_value(kesten_stigum)) as theoretical,
        count(*) as graphs, avg(value) as mean, var_samp(value) as variance,
        greatest(ifnull(kurtosis(value), 0), 0) + 2 as tail
    from _signals
    where delta >= 0
    group by curve, model, n, k, gamma, delta, signal
    having graphs > 1
),

paired as (
    select *, any_value({graphs: graphs, mean: mean, variance: variance, tail: tail})
        filter (delta = 0) over (partition by curve, model, n, k, gamma, signal) as base
    from means
),

margins as (
    select
        curve, model, n, k, gamma, delta, signal, theoretical,
        mean - base.mean - greatest(2 * sqrt(base.variance), if(signal like '%overlap', 0.1, 0))
            as margin,
        -- The last term is the error of two standard deviations.
        if(
            delta = 0,
            0,
            t95(least(graphs, base.graphs) - 1)
            * sqrt(variance / graphs + base.variance * (1 + base.tail) / base.graphs)
        ) as error,
        lead(delta) over along as next_delta,
        lead(margin) over along as next_margin
    from paired
    where base is not null
    window along as (partition by curve, model, n, k, gamma, signal order by delta)
),

crossings as (
    select
        curve, model, n, k, gamma, signal,
        any_value(theoretical) as theoretical,
        -- The last point short of the level, and then a straight line to the next.
        arg_max_null(delta - margin * (next_delta - delta) / (next_margin - margin), delta)
            filter (margin <= 0) as effective,
        -- Nothing is known between points, so the interval runs from one that is surely short to
        -- one from which all are surely past.
        max(delta) filter (margin + error <= 0) as effective_low,
        arg_max_null(next_delta, delta) filter (margin - error <= 0) as effective_high
    from margins
    group by all
    having count(*) > 1
)

select
    curve, model, n, k, gamma, signal,
    theoretical, effective, effective_low, effective_high,
    case
        when effective is null then 'no sharp threshold'
        when effective_high is null then 'needs more graphs or a wider range'
        else 'threshold'
    end as verdict
from crossings
order by model, n, k, gamma, curve, signal
