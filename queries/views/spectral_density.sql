-- One row a point and bin: the share of all n eigenvalues in the bin, per unit of λ.
-- The bins span the bulk, so outliers such as λ1 may lie beyond them.
-- Reads: realizations
with counts as (
    select
        curve, model, n, k, gamma, delta, nodes, histogram_low,
        (histogram_high - histogram_low) / len(histogram) as width,
        generate_subscripts(histogram, 1) as bin,
        unnest(histogram) as eigenvalues
    from realizations
),

theories as (
    select curve, arg_max(mass, revision) as mass, arg_max(mass_error, revision) as mass_error
    from stored_theory() group by curve
),

masses as (
    select curve, generate_subscripts(mass, 1) as bin, unnest(mass) as mass, unnest(mass_error) as error
    from theories
)

select
    curve, model, n, k, gamma, delta, bin,
    histogram_low + (bin - 1) * width as bin_low,
    bin_low + width as bin_high,
    bin_low + width / 2 as eigenvalue,
    count(*) as realizations,
    avg(eigenvalues / nodes) / width as density,
    standard_error(eigenvalues / nodes) / width as density_se,
    for_ppm(
        model,
        semicircle_mass(bin_high / nullif(bulk_radius(n, k, delta), 0))
        - semicircle_mass(bin_low / nullif(bulk_radius(n, k, delta), 0))
    ) / width as theory,
    any_value(mass) / width as theory_cavity,
    any_value(error) / width as theory_cavity_error
from counts left join masses using (curve, bin)
group by curve, model, n, k, gamma, delta, histogram_low, width, bin
order by model, n, k, gamma, curve, delta, bin
