-- One row a point and a neighbour: the weight of the neighbour's slope in the integral over the
-- point's step, which comes from the next point toward delta = 0. A point with no step has one row.
-- `weight` is a cubic's. The rules of one order less and one more serve to judge the grid.
-- The smooth theory has the slope's shape and a known integral, so only the `excess` over it is
-- integrated on the grid. That assumes nothing, and makes the grid's error several times smaller.
-- Reads: _estimates
with neighbourhoods as (
    select
        $curve, delta,
        point,
        bool_or(delta = 0 and slope is not null) over same_kind as anchored,
        list(struct_pack(
            delta, slope_variance, slope_satterthwaite, slope_bias, covariance,
            excess := slope - ifnull(for_ppm(model, slope_smooth(k, delta)), 0)
        )) over (same_kind order by delta rows between 4 preceding and 4 following) as neighbours
    from _estimates as point
    window same_kind as (partition by $curve, slope is null)
),

stencils as (
    select
        *,
        list_transform(neighbours, lambda each: each.delta) as grid,
        anchored and delta != 0 and len(grid) >= 4 as has_step,
        list_position(grid, delta) - if(delta > 0, 1, 0) as position,
        grid[position + if(delta > 0, 0, 1)] as start,
        stencil(grid, position, 4) as cubic,
        stencil(grid, position, 3) as quadratic,
        stencil(grid, position, 5) as quartic,
        has_step and resolves(point.threshold, -k / (1 - point.inside_share), cubic) as resolved
    from neighbourhoods
),

terms as (
    select *, unnest(if(has_step, neighbours, [null])) as neighbour from stencils
)

select
    $curve, delta, point, neighbour, resolved,
    sign(delta) as side,
    node_weight(cubic, neighbour.delta, start, delta) as weight,
    node_weight(quadratic, neighbour.delta, start, delta) as lower_weight,
    node_weight(quartic, neighbour.delta, start, delta) as higher_weight
from terms
