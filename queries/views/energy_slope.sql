-- One row a point that has slopes: d⟨E⟩/d(delta), and ΔE as its integral from delta = 0.
-- The integral is NULL with fewer than four points, or a grid too coarse for it.
-- Reads: _integrals, cavity
select
    curve, model, n, k, gamma, delta,
    point.slope_realizations as realizations,
    point.slope as slope,
    sqrt(point.slope_variance + point.slope_bias ^ 2) as slope_se,
    point.slope - t95(pooled_dof(slope_se ^ 2, point.slope_satterthwaite)) * slope_se as slope_low,
    2 * point.slope - slope_low as slope_high,
    integral as delta_energy_integrated,
    sqrt(integral_variance) as delta_energy_integrated_se,
    if(integral is null, null, ifnull(grid_error, 0)) as grid_error,
    for_ppm(model, slope_paper(k, delta)) as theory_paper,
    for_ppm(model, slope_smooth(k, delta)) as theory_smooth,
    cavity.slope as theory_cavity,
    cavity.slope_error as theory_cavity_error
from _integrals left join cavity using (curve, delta)
where point.slope is not null
order by model, n, k, gamma, curve, delta
