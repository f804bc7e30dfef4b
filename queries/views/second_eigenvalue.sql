-- One row a point: the means of the extreme eigenvalues. `theory` is for `lambda_2_abs`.
select
    curve, model, n, k, gamma, delta,
    count(*) as realizations,
    avg(r.lambda_2_abs) as lambda_2_abs,
    standard_error(r.lambda_2_abs) as lambda_2_abs_se,
    model_second_eigenvalue(model, k, delta) as theory,
    avg(r.lambda_2_abs) - any_value(avg(r.lambda_2_abs)) filter (delta = 0) over along as rise,
    if(delta = 0, 0, sqrt(
        standard_error(r.lambda_2_abs) ^ 2
        + any_value(var_samp(r.lambda_2_abs) / count(*)) filter (delta = 0) over along
    )) as rise_se,
    avg(r.lambda_1) as lambda_1,
    standard_error(r.lambda_1) as lambda_1_se,
    avg(r.lambda_2) as lambda_2,
    standard_error(r.lambda_2) as lambda_2_se,
    avg(r.lambda_min) as lambda_min,
    standard_error(r.lambda_min) as lambda_min_se
from realizations as r
where r.lambda_2_abs is not null
group by curve, model, n, k, gamma, delta
window along as (partition by curve, model, n, k, gamma)
order by model, n, k, gamma, curve, delta
