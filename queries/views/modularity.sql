-- One row a point: the top eigenpair of the modularity matrix, beside Radicchi's predictions.
-- `projection` is ⟨v_g|1⟩/√(n/2) for the first group; the second's is its negative.
-- Reads: realizations
with graphs as (
    select
        *,
        -- q2/q1 of strength/k, which for a power law is s.
        strength_mean_square / (strength_mean * k) as q,
        if(least(ds_means[1], ds_means[2]) > 0, moment_ratio(ds_means, ds_mean_squares), null) as eq7
    from realizations
    where modularity_lambda is not null
)

select
    curve, model, n, k, gamma, delta,
    count(*) as realizations,
    avg(r.modularity_lambda) as modularity_lambda,
    standard_error(r.modularity_lambda) as modularity_lambda_se,
    model_modularity(model, n, k, gamma, delta) as theory,
    if(delta > 0, avg(eq7), null) as theory_eq7,
    if(delta > 0, standard_error(eq7), null) as theory_eq7_se,
    if(
        delta > 0,
        moment_ratio(
            [avg(ds_means[1]), avg(ds_means[2])], [avg(ds_mean_squares[1]), avg(ds_mean_squares[2])]
        ),
        null
    ) as theory_eq8,
    avg(q) as q_ratio,
    standard_error(q) as q_ratio_se,
    avg(r.modularity_lambda / q) as scaled_lambda,
    standard_error(r.modularity_lambda / q) as scaled_lambda_se,
    avg(mu_moments(k, q)) as mu_moments,
    standard_error(mu_moments(k, q)) as mu_moments_se,
    avg(mu_hub(k, strength_max / k)) as mu_hub,
    standard_error(mu_hub(k, strength_max / k)) as mu_hub_se,
    avg(r.ds_correlation) as ds_correlation,
    standard_error(r.ds_correlation) as ds_correlation_se,
    avg(r.projections[1]) as projection,
    standard_error(r.projections[1]) as projection_se
from graphs as r
group by curve, model, n, k, gamma, delta
order by model, n, k, gamma, curve, delta
