-- One row a point and signal: the chance that one graph stands out from the baseline's.
-- It stands out if it passes their 95% quantile, which takes at least 20 of them to know.
-- Reads: _signals, _baselines
with nulls as (
    select
        curve, signal,
        count(*) as graphs,
        quantile_disc(value, 0.95) as cutoff,
        -- Where that quantile might lie, one standard error either way.
        list(value order by value) as sorted,
        sorted[floor(0.95 * graphs - sqrt(0.0475 * graphs))::int + 1] as lax,
        sorted[least(ceil(0.95 * graphs + sqrt(0.0475 * graphs))::int, graphs)] as strict
    from _signals left join _baselines using (curve)
    where delta = curve_baseline(curve, stated_baseline)
    group by curve, signal
    having graphs >= 20
)

select
    curve, model, n, k, gamma, delta, signal,
    count(*) as realizations,
    avg((value > cutoff)::int) as power,
    -- The binomial error has a success and a failure added, so that it is not 0 at either end.
    sqrt(
        (power * count(*) + 1) * ((1 - power) * count(*) + 1) / (count(*) + 2) ^ 3
        + (avg((value > lax)::int) - avg((value > strict)::int)) ^ 2 / 4
    ) as power_se
from _signals join (select curve, signal, cutoff, lax, strict from nulls) using (curve, signal)
group by curve, model, n, k, gamma, delta, signal
order by model, n, k, gamma, curve, signal, delta
