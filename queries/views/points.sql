-- One row a point, with plain means over its graphs of every measure.
-- Reads: realizations, _baselines
select
    curve, model, n, k, gamma, delta,
    count(*) as realizations,
    k + (1 - any_value(inside_share)) * delta as k_aa,
    k - any_value(inside_share) * delta as k_ab,
    any_value(inside_share) * k_aa as c_in,
    k - c_in as c_out,
    curve_threshold(model, k, any_value(kesten_stigum)) as threshold,
    avg(r.edges) as edges,
    standard_error(r.edges) as edges_se,
    avg(r.mixing) as mixing,
    avg(r.energy) as energy,
    standard_error(r.energy) as energy_se,
    curve_axis(curve) as axis,
    curve_baseline(curve, any_value(stated_baseline)) as baseline
from realizations as r left join _baselines using (curve)
group by curve, model, n, k, gamma, delta
order by model, n, k, gamma, curve, delta
