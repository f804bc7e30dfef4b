-- One row a point, with plain means over its graphs of every measure.
select
    curve, model, n, k, gamma, delta,
    count(*) as realizations,
    k + delta / 2 as k_aa,
    k - delta / 2 as k_ab,
    k_aa / 2 as c_in,
    k_ab / 2 as c_out,
    avg(r.edges) as edges,
    standard_error(r.edges) as edges_se,
    avg(r.energy) as energy,
    standard_error(r.energy) as energy_se
from realizations as r
group by curve, model, n, k, gamma, delta
order by model, n, k, gamma, curve, delta
