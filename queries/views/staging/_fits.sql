-- One row a point and control set: energy and slope regressed on the controls.
-- The controls have mean zero, so the intercepts estimate the two means.
-- Reads: _moments
with eliminated as (
    select
        * exclude (moments),
        regressor_sums(moments) as sums,
        regressor_squares(moments) as squares,
        affordable_controls(graphs, edge_count_variance, n) as affordable,
        eliminate(bordered(moments), squares, 1 + affordable) as remainder
    from _moments
),

fitted as (
    select * exclude (affordable, remainder), named_fit(remainder) as fit from eliminated
)

select
    * exclude (fit),
    fit.controls as controls,
    -- Random graphs that all came out alike, as very sparse ones can, say nothing of the error.
    if(
        plain_spread = 0 and energy_varies(model, n, k, delta),
        null,
        nullif(graphs - 1 - fit.controls, 0)
    ) as dof,
    fit.leverage as leverage,
    fit.energy as energy,
    if(has_slope, fit.slope, null) as slope,
    fit.energy_residual_squares / dof * leverage as energy_variance,
    if(has_slope, fit.slope_residual_squares / dof * leverage, null) as slope_variance,
    fit.residual_products / dof * leverage as covariance
from fitted
