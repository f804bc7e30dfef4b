-- One row a point that was measured at several n: its ΔE taken to n = ∞, on a line in 1/n.
-- A power law's degrees change with n, so it has no such limit.
-- Reads: delta_energy, cavity
with sizes as (
    select
        curve_family(curve) as family, model, k, delta, n,
        1 / n as u, e.delta_energy as value, delta_energy_se ^ -2 as weight, delta_energy_limit
    from delta_energy as e left join cavity using (curve, delta)
    where delta_energy_se > 0 and n is not null and gamma is null
),

centred as (
    select
        *,
        sum(weight * u) over point / sum(weight) over point as mean_u,
        sum(weight * value) over point / sum(weight) over point as mean_value,
        u - mean_u as du
    from sizes
    window point as (partition by family, delta)
),

fits as (
    select
        family, model, k, delta,
        list(n order by n) as sizes,
        sum(weight * du * value) / sum(weight * du * du) as coefficient,
        any_value(mean_value) - coefficient * any_value(mean_u) as intercept,
        1 / sum(weight) + any_value(mean_u) ^ 2 / sum(weight * du * du) as variance,
        sum(weight * (value - mean_value) ^ 2) - coefficient ^ 2 * sum(weight * du * du) as misfit,
        -- What a term 1/n² would add to the intercept.
        sum(weight * u * u) / sum(weight)
            - any_value(mean_u) * sum(weight * du * u * u) / sum(weight * du * du) as curvature,
        any_value(delta_energy_limit) as theory_cavity
    from centred
    group by family, model, k, delta
    having count(*) > 1
)

select
    family, model, k, delta, sizes,
    intercept as delta_energy,
    -- Points that stray from the line widen the error. The series is in k/n, so the next term's
    -- coefficient is taken as k times this one's.
    sqrt(
        variance * greatest(1, misfit / nullif(len(sizes) - 2, 0))
        + (coefficient * ifnull(k, 0) * curvature) ^ 2
    ) as delta_energy_se,
    coefficient,
    theory_cavity,
    (intercept - theory_cavity) / delta_energy_se as z
from fits
order by model, k, family, delta
