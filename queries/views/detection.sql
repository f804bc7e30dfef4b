-- One row a point and method: how well it recovers the groups.
-- An overlap of 1 is perfect, and guessing gives about 0.8/√n.
-- Reads: _overlaps, cavity
select
    curve, model, n, k, gamma, delta, method,
    count(*) as realizations,
    avg(o.overlap) as overlap,
    standard_error(o.overlap) as overlap_se,
    avg(o.ami) as ami,
    standard_error(o.ami) as ami_se,
    avg(o.groups_found) as groups_found,
    avg(o.seconds) as seconds,
    bool_or(o.true_parameters) as true_parameters,
    any_value(cavity.overlap) as theory,
    code, label
from _overlaps as o left join cavity using (curve, delta)
group by curve, model, n, k, gamma, delta, method, code, label
order by model, n, k, gamma, curve, method, code, delta
