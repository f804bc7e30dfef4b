-- One row a point: the top eigenpair of the modularity matrix. `theory` is for its eigenvalue.
-- `projection` is ⟨v_g|1⟩/√(n/2) for the first group; the second's is its negative.
select
    curve, model, n, k, gamma, delta,
    count(*) as realizations,
    avg(r.modularity_lambda) as modularity_lambda,
    standard_error(r.modularity_lambda) as modularity_lambda_se,
    if(model = 'ppm', modularity_theory(k, delta), null) as theory,
    avg(r.ds_correlation) as ds_correlation,
    standard_error(r.ds_correlation) as ds_correlation_se,
    avg(r.projections[1]) as projection,
    standard_error(r.projections[1]) as projection_se
from realizations as r
where r.modularity_lambda is not null
group by curve, model, n, k, gamma, delta
order by model, n, k, gamma, curve, delta
