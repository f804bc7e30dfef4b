-- One row a point and method: how well the signs of its vector recover the groups.
-- An overlap of 1 is perfect, and guessing gives about 0.8/√n.
-- Reads: _signals
select
    curve, model, n, k, gamma, delta,
    replace(signal, '_overlap', '') as method,
    count(*) as realizations,
    avg(value) as overlap,
    standard_error(value) as overlap_se
from _signals
where signal like '%overlap'
group by curve, model, n, k, gamma, delta, signal
order by model, n, k, gamma, curve, method, delta
