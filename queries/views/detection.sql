-- One row a point and method: how well the signs of its vector recover the groups.
-- An overlap of 1 is perfect, and guessing gives about 0.8/√n.
-- Reads: _signals, cavity
select
    curve, model, n, k, gamma, delta,
    replace(signal, '_overlap', '') as method,
    count(*) as realizations,
    avg(value) as overlap,
    standard_error(value) as overlap_se,
    any_value(cavity.overlap) as theory
from _signals left join cavity using (curve, delta)
where signal like '%overlap'
group by curve, model, n, k, gamma, delta, signal
order by model, n, k, gamma, curve, method, delta
