-- One row a point and bin of A's spectrum: the share of the true labels that its eigenvectors hold.
-- Reads: realizations
with bins as (
    select
        $curve, delta,
        generate_subscripts(label_weights, 1) as bin,
        unnest(label_weights) as share,
        (histogram_high - histogram_low) / len(label_weights) as width,
        histogram_low as start
    from realizations
    where label_weights is not null
)

select
    $curve, delta,
    any_value(start + (bin - 1) * width) as low,
    any_value(start + bin * width) as high,
    count(*) as realizations,
    avg(share) as weight,
    standard_error(share) as weight_se
from bins
group by $curve, delta, bin
order by model, n, k, gamma, curve, delta, low
