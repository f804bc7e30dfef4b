-- One row a point, a control set and a part of their graphs: the sums that a regression needs.
-- A large file brings its own, and the other files' rows are summed here.
-- The variables are 1, the controls, the energy and the slope. Those that a set lacks stay NULL
-- until the end: the union makes them constant, which DuckDB sums at almost no cost.
with graphs as not materialized (
    select
        $curve, delta, control_set, controls, 1::double as one, energy, energy_slope,
        inside_share, kesten_stigum, edges, energy_bias, slope_bias, len(controls) as listed
    from stored_realizations()
    where energy is not null and summed is null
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
    any_value(kesten_stigum) as kesten_stigum,
    count(*) as graphs,
    count(energy_slope) as slopes,
    avg(energy) as plain,
    var_pop(energy) as plain_spread,
    count(v.edges) as counted,
    avg(v.edges) as edges,
    var_pop(v.edges) as edge_spread,
    sum(v.energy_bias) as energy_bias,
    sum(v.slope_bias) as slope_bias,
    max(v.listed) as listed,
    $sums_of_products as moments
from variables as v
group by $curve, delta, control_set
union all by name
select
    * exclude (products),
    len(products) - 3 as listed,
    spread_out(products, $variable_count) as moments
from stored_sums()
