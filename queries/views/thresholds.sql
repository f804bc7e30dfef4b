-- One row a curve and signal: the delta beyond which the signal sees communities.
-- The rule: the signal's mean stays two standard deviations of one baseline graph above theirs.
-- An overlap must also gain 0.1, since below the threshold it creeps up by amounts of order 1/√n.
-- That is a property of the ensembles, so more rows refine it and do not move it.
-- Reads: _signals, _baselines, cavity
with means as (
    select
        curve, model, n, k, gamma, delta, signal,
        curve_threshold(model, k, any_value(kesten_stigum)) as theoretical,
        count(*) as graphs, avg(value) as mean, var_samp(value) as variance,
        greatest(ifnull(kurtosis(value), 0), 0) + 2 as tail
    from _signals
    group by curve, model, n, k, gamma, delta, signal
    having graphs > 1
),

paired as (
    -- From a stated baseline, groups grow toward the grid's farther end. Otherwise, with delta.
    select
        *,
        curve_baseline(curve, stated_baseline) as baseline,
        if(max(delta) over along + min(delta) over along < 2 * stated_baseline, -1, 1) as side,
        side * delta as strength,
        any_value({graphs: graphs, mean: mean, variance: variance, tail: tail})
            filter (delta = baseline) over along as base
    from means left join _baselines using (curve)
    window along as (partition by curve, signal)
),

margins as (
    select
        curve, model, n, k, gamma, side, strength, signal, theoretical,
        mean - base.mean - greatest(2 * sqrt(base.variance), if(signal like '%overlap', 0.1, 0))
            as margin,
        -- The last term is the error of two standard deviations.
        if(
            delta = baseline,
            0,
            t95(least(graphs, base.graphs) - 1)
            * sqrt(variance / graphs + base.variance * (1 + base.tail) / base.graphs)
        ) as error,
        lead(strength) over along as next_strength,
        lead(margin) over along as next_margin
    from paired
    where base is not null and strength >= side * baseline
    window along as (partition by curve, signal order by strength)
),

crossings as (
    select
        curve, model, n, k, gamma, signal, side,
        any_value(theoretical) as theoretical,
        -- The last point short of the level, and then a straight line to the next.
        arg_max_null(
            strength - margin * (next_strength - strength) / (next_margin - margin), strength
        ) filter (margin <= 0) as crossing,
        -- Nothing is known between points, so the interval runs from one that is surely short to
        -- one from which all are surely past.
        max(strength) filter (margin + error <= 0) as short,
        arg_max_null(next_strength, strength) filter (margin - error <= 0) as past
    from margins
    group by all
    having count(*) > 1
)

select
    curve, model, n, k, gamma, signal, theoretical,
    side * crossing as effective,
    if(side > 0, short, -past) as effective_low,
    if(side > 0, past, -short) as effective_high,
    case
        when crossing is not null and past is not null then 'threshold'
        -- Only a grid that goes well past the theory's threshold can show that there is none.
        when crossing is null and short >= 1.6 * theoretical then 'no sharp threshold'
        else 'needs more graphs or a wider range'
    end as verdict,
    if(signal = 'lambda_2_abs', predicted, null) as theory_cavity
from crossings
left join (select curve, max(signal_threshold) as predicted from cavity group by curve) using (curve)
order by model, n, k, gamma, curve, signal
