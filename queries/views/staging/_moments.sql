-- One row a point and control set: the sums of products over all its graphs.
-- Reads: _sums
with centres as (
    select
        *,
        sum(graphs * plain) over fit / sum(graphs) over fit as mean_energy,
        sum(counted * edges) over fit / sum(counted) over fit as mean_edges
    from _sums
    window fit as (partition by $curve, delta, control_set)
)

select
    $curve, delta, control_set,
    any_value(inside_share) as inside_share,
    curve_threshold(model, k, any_value(kesten_stigum)) as threshold,
    sum(c.graphs)::bigint as graphs,
    sum(slopes) = sum(c.graphs) as has_slope,
    any_value(mean_energy) as plain,
    if(
        min(c.plain) = max(c.plain) and max(c.plain_spread) = 0,
        0,
        sum(c.graphs * (c.plain_spread + (c.plain - mean_energy) ^ 2)) / sum(c.graphs)
    ) as plain_spread,
    ifnull(
        sum(counted * (edge_spread + (edges - mean_edges) ^ 2)) / nullif(sum(counted) - 1, 0), 0
    ) as edge_count_variance,
    ifnull(sum(c.energy_bias), 0) / sum(c.graphs) as energy_bias,
    ifnull(sum(c.slope_bias), 0) / sum(c.graphs) as slope_bias,
    if(
        max(listed) > $most_controls,
        error(control_set || ' has more controls than this release sums. Upgrade the toolkit.'),
        matrix_sum(list(c.moments))
    ) as moments
from centres as c
group by $curve, delta, control_set
