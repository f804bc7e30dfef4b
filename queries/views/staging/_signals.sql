-- One row a graph and signal. Each is signed so that communities raise it.
-- Every detection method's overlap is one.
-- Reads: realizations, _overlaps
select $curve, delta, kesten_stigum, signal, value
from (
    select $curve, delta, kesten_stigum, -energy as energy, lambda_2_abs, modularity_lambda
    from realizations
)
unpivot (value for signal in (energy, lambda_2_abs, modularity_lambda))
union all
select $curve, delta, kesten_stigum, label || '_overlap', overlap from _overlaps
