-- One row a point: its mean energy and slope, pooled over control sets, and the plain mean.
-- Sets are weighted by inverse variance. A Satterthwaite term is variance²/degrees of freedom.
-- Variances are of sampling alone; the biases bound rounding and the rule in y.
-- Reads: _fits
with inverse_variances as (
    -- A set of under 10 rows can look exact by chance, so it counts only where none is larger.
    select
        *,
        if(
            graphs >= least(10, max(graphs) over point),
            1 / (ifnull(t95(dof) ^ 2 * (energy_variance + energy_bias ^ 2), 1) + 1e-40),
            0
        ) as energy_weight,
        if(
            has_slope and graphs >= least(10, max(graphs) filter (has_slope) over point),
            1 / (ifnull(t95(dof) ^ 2 * (slope_variance + slope_bias ^ 2), 1) + 1e-40),
            0
        ) as slope_weight,
        sum(graphs * plain) over point / sum(graphs) over point as grand_mean
    from _fits
    window point as (partition by $curve, delta)
),

weighted as (
    select
        *,
        nullif(energy_weight, 0) / sum(energy_weight) over point as energy_share,
        nullif(slope_weight, 0) / sum(slope_weight) over point as slope_share
    from inverse_variances
    window point as (partition by $curve, delta)
)

select
    $curve, delta,
    any_value(inside_share) as inside_share,
    any_value(threshold) as threshold,
    sum(graphs)::bigint as realizations,
    sum(graphs) filter (has_slope)::bigint as slope_realizations,
    any_value(grand_mean) as plain,
    sum(graphs * (plain_spread + (w.plain - grand_mean) ^ 2))
        / nullif(sum(graphs) * (sum(graphs) - 1), 0) as plain_variance,
    arg_max(if(controls = 0, 'plain', split_part(control_set, '-', 1) || ' controls'), energy_share)
        as method,
    sum(energy_share * w.energy) as energy,
    sum(energy_share ^ 2 * w.energy_variance) as energy_variance,
    sum((energy_share ^ 2 * w.energy_variance) ^ 2 / dof) as energy_satterthwaite,
    sum(energy_share * w.energy_bias) as energy_bias,
    sum(slope_share * w.slope) as slope,
    sum(slope_share ^ 2 * w.slope_variance) as slope_variance,
    sum((slope_share ^ 2 * w.slope_variance) ^ 2 / dof) as slope_satterthwaite,
    sum(slope_share * w.slope_bias) as slope_bias,
    ifnull(sum(energy_share * slope_share * w.covariance), 0) as covariance
from weighted as w
group by $curve, delta
