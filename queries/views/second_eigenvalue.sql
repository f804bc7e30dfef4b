-- One row a point: the means of the extreme eigenvalues. The theories are for `lambda_2_abs`.
-- Reads: realizations, _baselines, cavity
with means as (
    select
        curve, model, n, k, gamma, delta,
        count(*) as realizations,
        avg(r.lambda_2_abs) as lambda_2_abs,
        standard_error(r.lambda_2_abs) as lambda_2_abs_se,
        avg(r.lambda_1) as lambda_1,
        standard_error(r.lambda_1) as lambda_1_se,
        avg(r.lambda_2) as lambda_2,
        standard_error(r.lambda_2) as lambda_2_se,
        avg(r.lambda_min) as lambda_min,
        standard_error(r.lambda_min) as lambda_min_se
    from realizations as r
    where r.lambda_2_abs is not null
    group by curve, model, n, k, gamma, delta
),

paired as (
    select
        *,
        delta = curve_baseline(curve, stated_baseline) as is_baseline,
        any_value({mean: lambda_2_abs, se: lambda_2_abs_se}) filter (is_baseline)
            over (partition by curve) as base
    from means left join _baselines using (curve)
)

select
    curve, model, n, k, gamma, delta, realizations, lambda_2_abs, lambda_2_abs_se,
    model_second_eigenvalue(model, k, delta) as theory,
    lambda_2_abs - base.mean as rise,
    if(is_baseline, 0, sqrt(lambda_2_abs_se ^ 2 + base.se ^ 2)) as rise_se,
    lambda_1, lambda_1_se, paired.lambda_2, lambda_2_se, lambda_min, lambda_min_se,
    cavity.lambda_2 as theory_cavity,
    cavity.lambda_2_error as theory_cavity_error
from paired left join cavity using (curve, delta)
order by model, n, k, gamma, curve, delta
