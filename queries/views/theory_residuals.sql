-- One row a point, quantity and theory: what was observed, less what was predicted.
-- Reads: delta_energy, energy_slope, second_eigenvalue, modularity
with comparisons as (
    select curve, model, n, k, gamma, delta, theory_cavity_error as error, unnest([
        ('delta_energy', 'paper', delta_energy, delta_energy_se, theory_paper),
        ('delta_energy', 'smooth', delta_energy, delta_energy_se, theory_smooth),
        ('delta_energy', 'cavity', delta_energy, delta_energy_se, theory_cavity),
        ('energy', 'paper', energy, energy_se, for_ppm(model, energy_paper(n, k, delta)))
    ]) as each
    from delta_energy
    union all
    select curve, model, n, k, gamma, delta, theory_cavity_error, unnest([
        ('slope', 'paper', slope, slope_se, theory_paper),
        ('slope', 'smooth', slope, slope_se, theory_smooth),
        ('slope', 'cavity', slope, slope_se, theory_cavity)
    ])
    from energy_slope
    union all
    select curve, model, n, k, gamma, delta, theory_cavity_error, unnest([
        ('lambda_1', 'paper', lambda_1, lambda_1_se,
            for_ppm(model, leading_eigenvalue_theory(k))),
        ('lambda_2_abs', 'paper', lambda_2_abs, lambda_2_abs_se, theory),
        ('lambda_2_abs', 'cavity', lambda_2_abs, lambda_2_abs_se, theory_cavity)
    ])
    from second_eigenvalue
    union all
    select curve, model, n, k, gamma, delta, null, unnest([
        ('modularity_lambda', 'paper', modularity_lambda, modularity_lambda_se, theory),
        ('modularity_lambda', 'eq7', modularity_lambda, modularity_lambda_se, theory_eq7),
        ('modularity_lambda', 'eq8', modularity_lambda, modularity_lambda_se, theory_eq8),
        ('scaled_lambda', 'paper', scaled_lambda, scaled_lambda_se,
            for_power_law(model, if(delta > 0, delta / 2, null)))
    ])
    from modularity
    union all
    select curve, model, n, k, gamma, delta, null, unnest([
        ('lambda_1', 'mu_moments', lambda_1, lambda_1_se, mu_moments),
        ('lambda_1', 'mu_hub', lambda_1, lambda_1_se, mu_hub)
    ])
    from second_eigenvalue join modularity using (curve, model, n, k, gamma, delta)
    where for_power_law(model, true)
)

select
    curve, model, n, k, gamma, delta,
    each[1] as quantity,
    each[2] as theory,
    each[3] as observed,
    each[4] as observed_se,
    each[5] as predicted,
    observed - predicted as residual,
    residual / nullif(sqrt(observed_se ^ 2 + if(theory = 'cavity', error ^ 2, 0)), 0) as z,
    if(theory = 'cavity', error, null) as predicted_error
from comparisons
where residual is not null
order by model, n, k, gamma, curve, quantity, theory, delta
