-- One row a point and a neighbour: the weight of the neighbour's slope in the integral over the
-- point's step, which comes from the next point toward delta = 0. A point with no step has one row.
-- `weight` is a cubic's; `check_weight` is that of a rule of another order, to judge the grid by.
with neighbourhoods as (
    select
        curve, model, n, k, gamma, delta,
        point,
        bool_or(delta = 0 and slope is not null) over same_kind as anchored,
        list(struct_pack(delta, slope, slope_variance, slope_wobble, slope_bias, covariance)) over (
            same_kind
            order by delta rows between 4 preceding and 4 following
        ) as neighbours
    from _estimates as point
    window same_kind as (partition by curve, model, n, k, gamma, slope is null)
),

stencils as (
    select
        *,
        list_transform(neighbours, lambda each: each.delta) as grid,
        anchored and delta != 0 and len(grid) >= 4 as has_step,
        list_position(grid, delta) - if(delta > 0, 1, 0) as position,
        grid[position + if(delta > 0, 0, 1)] as start,
        stencil(grid, position, 4) as cubic,
        stencil(grid, position, if(len(grid) > 4, 5, 3)) as other,
        has_step and resolves(k, cubic) as resolved
    from neighbourhoods
),

terms as (
    select *, unnest(if(has_step, neighbours, [null])) as neighbour from stencils
)

select
    curve, model, n, k, gamma, delta, point, neighbour, resolved,
    sign(delta) as side,
    node_weight(cubic, neighbour.delta, start, delta) as weight,
    node_weight(other, neighbour.delta, start, delta) as check_weight
from terms
