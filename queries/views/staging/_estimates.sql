-- One row a point: its mean energy and slope, pooled over control sets, and the plain mean.
-- Variances are of sampling alone; the biases bound rounding and the rule in y.
with trust as (
    -- A set of under 10 rows can look exact by chance, so it counts only where none is larger.
    select
        *,
        if(
            graphs >= least(10, max(graphs) over point),
            1 / (ifnull(t95(dof) ^ 2 * (energy_variance + energy_bias ^ 2), 1) + 1e-40),
            0
        ) as energy_trust,
        if(
            has_slope and graphs >= least(10, max(graphs) filter (has_slope) over point),
            1 / (ifnull(t95(dof) ^ 2 * (slope_variance + slope_bias ^ 2), 1) + 1e-40),
            0
        ) as slope_trust,
        sum(graphs * plain) over point / sum(graphs) over point as grand_mean
    from _fits
    window point as (partition by curve, model, n, k, gamma, delta)
),

weighted as (
    select
        *,
        nullif(energy_trust, 0) / sum(energy_trust) over point as a,
        nullif(slope_trust, 0) / sum(slope_trust) over point as b
    from trust
    window point as (partition by curve, model, n, k, gamma, delta)
)

select
    curve, model, n, k, gamma, delta,
    any_value(inside_share) as inside_share,
    any_value(threshold) as threshold,
    sum(graphs)::bigint as realizations,
    sum(graphs) filter (has_slope)::bigint as slope_realizations,
    any_value(grand_mean) as plain,
    sum(graphs * (plain_spread + (w.plain - grand_mean) ^ 2))
        / nullif(sum(graphs) * (sum(graphs) - 1), 0) as plain_variance,
    arg_max(if(controls = 0, 'plain', split_part(control_set, '-', 1) || ' controls'), a) as method,
    sum(a * w.energy) as energy,
    sum(a ^ 2 * w.energy_variance) as energy_variance,
    sum((a ^ 2 * w.energy_variance) ^ 2 / dof) as energy_wobble,
    sum(a * w.energy_bias) as energy_bias,
    sum(b * w.slope) as slope,
    sum(b ^ 2 * w.slope_variance) as slope_variance,
    sum((b ^ 2 * w.slope_variance) ^ 2 / dof) as slope_wobble,
    sum(b * w.slope_bias) as slope_bias,
    ifnull(sum(a * b * w.covariance), 0) as covariance
from weighted as w
group by curve, model, n, k, gamma, delta
