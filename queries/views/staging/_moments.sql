-- One row a point and control set: the sums of products that a regression needs.
-- The variables are 1, the controls, the energy and the slope. Those that a set lacks stay NULL
-- until the end: the union makes them constant, which DuckDB sums at almost no cost.
-- Reads: realizations
with graphs as not materialized (
    select
        $curve, delta, control_set, controls, 1::double as one, energy, energy_slope,
        inside_share, kesten_stigum, edges, energy_bias, slope_bias, len(controls) as listed
    from realizations
    where energy is not null
),

variables as (
    select * exclude (controls), $every_control
    from graphs where control_set != 'degree-v1'
    union all by name
    select * exclude (controls, energy_slope), $degree_controls
    from graphs where control_set = 'degree-v1'
    union all by name
    select * exclude (controls, listed) from graphs where control_set is null
)

select
    $curve, delta, control_set,
    any_value(inside_share) as inside_share,
    curve_threshold(model, k, any_value(kesten_stigum)) as threshold,
    count(*) as graphs,
    count(energy_slope) = count(*) as has_slope,
    avg(energy) as plain,
    var_pop(energy) as plain_spread,
    ifnull(var_samp(edges), 0) as edge_count_variance,
    ifnull(sum(v.energy_bias), 0) / count(*) as energy_bias,
    ifnull(sum(v.slope_bias), 0) / count(*) as slope_bias,
    if(
        max(listed) > $most_controls,
        error(control_set || ' has more controls than this release sums. Upgrade the toolkit.'),
        list_transform($sums_of_products, lambda r: list_transform(r, lambda x: ifnull(x, 0)))
    ) as moments
from variables as v
group by $curve, delta, control_set
