-- One row a point: ΔE = ⟨E⟩(delta) - ⟨E⟩(0), the best estimate beside the paper's plain one.
-- The best is the least-variance mix of two: the difference of levels, and the integrated slope.
-- Reads: _integrals, _baselines, cavity
with paired as (
    select
        *,
        delta = curve_baseline(curve, stated_baseline) as is_baseline,
        any_value(point) filter (is_baseline) over (partition by $curve) as base
    from _integrals left join _baselines using (curve)
),

levels as (
    select
        *,
        point.energy - base.energy as level,
        base.energy_variance + base.energy_bias ^ 2 as base_variance,
        if(
            is_baseline, 0, point.energy_variance + point.energy_bias ^ 2 + base_variance
        ) as level_variance,
        pooled_dof(level_variance, point.energy_satterthwaite + base.energy_satterthwaite) as level_dof,
        pooled_dof(integral_variance, integral_satterthwaite) as integral_dof
    from paired
),

shares as (
    select
        *,
        level_variance + integral_variance - 2 * integral_covariance as gap_variance,
        if(
            not is_baseline and gap_variance > 0,
            least(greatest((level_variance - integral_covariance) / gap_variance, 0), 1),
            0
        ) as w
    from levels
),

mixed as (
    select
        *,
        if(w = 0, level, level + w * (integral - level)) as best,
        -- The last factor is Meier's allowance for weights that were themselves estimated.
        if(
            w = 0,
            level_variance,
            ((1 - w) ^ 2 * level_variance + w ^ 2 * integral_variance
                + 2 * w * (1 - w) * integral_covariance)
            * (1 + 4 * w * (1 - w) * (1 / level_dof + 1 / integral_dof))
        ) as best_variance,
        if(w = 0, level_dof, 1 / ((1 - w) ^ 2 / level_dof + w ^ 2 / integral_dof)) as dof
    from shares
)

select
    $curve, delta,
    point.realizations as realizations,
    best as delta_energy,
    sqrt(abs(best_variance)) as delta_energy_se,
    best - if(is_baseline, 0, t95(dof) * delta_energy_se) as delta_energy_low,
    2 * best - delta_energy_low as delta_energy_high,
    point.plain - base.plain as delta_energy_plain,
    if(is_baseline, 0, sqrt(point.plain_variance + base.plain_variance)) as delta_energy_plain_se,
    if(best is null, null, point.method || if(w > 0, ' + slope', '')) as estimator,
    point.energy as energy,
    sqrt(point.energy_variance + point.energy_bias ^ 2) as energy_se,
    sqrt(base_variance) as baseline_se,
    point.threshold as threshold,
    for_ppm(model, delta_energy_paper(k, delta)) as theory_paper,
    for_ppm(model, delta_energy_smooth(k, delta)) as theory_smooth,
    cavity.delta_energy as theory_cavity,
    cavity.delta_energy_error as theory_cavity_error
from mixed left join cavity using (curve, delta)
order by model, n, k, gamma, curve, delta
