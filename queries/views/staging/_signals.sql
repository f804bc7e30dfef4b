-- One row a graph and signal. Each is signed so that communities raise it.
select curve, model, n, k, gamma, delta, kesten_stigum, signal, value
from (
    select
        curve, model, n, k, gamma, delta, kesten_stigum,
        -energy as energy, lambda_2_abs, modularity_lambda, modularity_overlap, bethe_hessian_overlap
    from realizations
)
unpivot (
    value for signal in (
        energy, lambda_2_abs, modularity_lambda, modularity_overlap, bethe_hessian_overlap
    )
)
