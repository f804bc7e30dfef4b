-- One row a point: Hotelling's joint test that the controls in use have mean zero.
-- A small bias in one combination of controls can move ⟨E⟩ while each control alone looks fine.
with tests as (
    -- The fit's leverage is (1 + T²/(graphs - 1))/graphs, so the test comes with it.
    select
        *,
        greatest(graphs * leverage - 1, 0) * (graphs - 1) as t_squared,
        if(
            controls > 0,
            incomplete_beta(1 / (graphs * leverage), (graphs - controls) / 2, controls / 2),
            null
        ) as p
    from _fits
    where control_set is not null
)

-- Of a point's control sets, show the one that fares worst.
select
    curve, model, n, k, gamma, delta, control_set,
    graphs as realizations,
    controls,
    t_squared,
    least(p * count(p) over point, if(p is null, null, 1)) as p_value,
    p_value < 1e-6 as alarm
from tests
window point as (partition by curve, model, n, k, gamma, delta)
qualify row_number() over (point order by p nulls last) = 1
order by model, n, k, gamma, curve, delta
