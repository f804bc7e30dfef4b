-- One row a point: `_estimates`, and the slope integrated from delta = 0, or NULL.
-- Steps share slopes, so a step adds to the variance what it adds to each squared total weight.
-- Reads: _steps
with totals as (
    select
        *,
        sum(weight) over (
            partition by $curve, side, neighbour.delta order by abs(delta)
        ) as after,
        after - weight as before
    from _steps
),

steps as (
    select
        $curve, delta, side,
        any_value(point) as point,
        -- A slope from one graph has no variance, and then neither has the integral.
        bool_and(resolved) as resolved,
        bool_and(weight = 0 or neighbour.slope_variance is not null) as measured,
        sum(weight * neighbour.excess) as rise,
        sum((weight - lower_weight) * neighbour.excess) as below,
        sum((weight - higher_weight) * neighbour.excess) as above,
        sum(weight * neighbour.slope_bias) as bias,
        sum((after ^ 2 - before ^ 2) * neighbour.slope_variance) as variance,
        sum((after ^ 4 - before ^ 4) * neighbour.slope_satterthwaite) as satterthwaite,
        -- How the integral varies with the two energies whose difference is ΔE.
        sum(after * neighbour.covariance) filter (neighbour.delta = delta) as with_own_energy,
        sum(weight * neighbour.covariance) filter (neighbour.delta = 0) as with_baseline
    from totals
    group by $curve, delta, side
),

running as (
    select
        $curve, delta, side, point,
        rise is not null and bool_and(resolved) filter (rise is not null) over outward as valid,
        bool_and(measured) filter (rise is not null) over outward as measured,
        sum(rise) over outward + ifnull(for_ppm(model, delta_energy_smooth(k, delta)), 0) as integral,
        greatest(abs(sum(below) over outward), abs(sum(above) over outward)) as discrepancy,
        sum(bias) over outward as bias,
        sum(variance) over outward as variance,
        sum(satterthwaite) over outward as satterthwaite,
        with_own_energy - sum(with_baseline) over outward as covariance
    from steps
    window outward as (partition by $curve, side order by abs(delta))
)

select
    $curve, delta, point,
    case when delta = 0 then 0 * point.slope + 0 when valid then r.integral end as integral,
    -- The largest discrepancy up to two steps on, since any one may vanish by chance.
    max(discrepancy) filter (valid) over (
        partition by $curve, side
        order by abs(delta) rows between unbounded preceding and 2 following
    ) as grid_error,
    case
        when delta = 0 then 0 * point.slope + 0
        when valid and measured then variance + bias ^ 2 + grid_error ^ 2
    end as integral_variance,
    satterthwaite as integral_satterthwaite,
    covariance as integral_covariance
from running as r
