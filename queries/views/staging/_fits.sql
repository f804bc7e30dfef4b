-- One row a point and control set: energy and slope regressed on the controls.
-- The controls have mean zero, so the intercepts estimate the two means.
with bordered as (
    -- A last column (1, 0, 0, ...) makes the elimination leave -intercept beside each response,
    -- and in the corner minus the intercept's variance factor, leverage included.
    select
        * exclude (moments),
        list_transform(moments, lambda r, i: r || [if(i = 1, 1, 0)]) || [[0]] as matrix,
        list_transform(moments[:-3], lambda r: r[1]) as squares,
        list_transform(squares, lambda square, i: moments[1][i] ^ 2 / nullif(square, 0))[2:]
            as scores  -- each control's (Σx)²/Σx², for the audit
    from _moments
),

solved as (
    select
        * exclude (matrix, squares),
        eliminate(matrix, squares, 1 + affordable_controls(graphs, edge_count_variance, n)) as fit
    from bordered
)

select
    * exclude (fit),
    fit.used - 1 as controls,
    -- Random graphs that all came out alike, as very sparse ones can, say nothing of the error.
    if(
        plain_spread = 0
        and (model in ('sbm', 'dcsbm') or (model = 'ppm' and bulk_radius(n, k, delta) > 0)),
        null,
        nullif(graphs - fit.used, 0)
    ) as dof,
    -fit.m[3][1] as leverage,
    -fit.m[1][3] as energy,
    if(has_slope, -fit.m[2][2], null) as slope,
    greatest(fit.m[1][1], 0) * leverage / dof as energy_variance,
    if(has_slope, greatest(fit.m[2][1], 0) * leverage / dof, null) as slope_variance,
    fit.m[1][2] * leverage / dof as covariance
from solved
