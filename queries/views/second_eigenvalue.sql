-- One row a point: the means of the extreme eigenvalues. `theory` is for `lambda_2_abs`.
select
    curve, model, n, k, gamma, delta,
    count(*) as realizations,
    avg(r.lambda_2_abs) as lambda_2_abs,
    standard_error(r.lambda_2_abs) as lambda_2_abs_se,
    model_second_eigenvalue(model, k, delta) as theory,
    avg(r.lambda_1) as lambda_1,
    standard_error(r.lambda_1) as lambda_1_se,
    avg(r.lambda_2) as lambda_2,
    standard_error(r.lambda_2) as lambda_2_se,
    avg(r.lambda_min) as lambda_min,
    standard_error(r.lambda_min) as lambda_min_se
from realizations as r
where r.lambda_2_abs is not null
group by curve, model, n, k, gamma, delta
order by model, n, k, gamma, curve, delta
