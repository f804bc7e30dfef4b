-- One row a point: a test that the controls in use have mean zero.
-- It is Hotelling's joint test, since a small bias in one combination of controls can move ⟨E⟩
-- while each control alone looks fine. But in a graph that is nearly a forest, or the complement of
-- one, some combinations count rare events and look biased until a sample holds one. So there each
-- control is tested alone.
-- Reads: _fits
with scored as (
    select
        $curve, delta, control_set, graphs, controls,
        2 * edge_count_variance / n >= 2.5 as jointly,
        list_transform(sums[2:][:controls], lambda x, i: x ^ 2 / nullif(squares[i + 1], 0)) as scores,
        -- The fit's leverage is (1 + T²/(graphs - 1))/graphs, so the joint test comes with it.
        if(jointly, 1 / (graphs * leverage), 1 - list_max(scores) / graphs) as wilks,
        greatest(1 / greatest(wilks, 1e-300) - 1, 0) * (graphs - 1) as t_squared
    from _fits
    where control_set is not null
),

-- For normal controls, either statistic has a beta distribution. Some are squares, whose long tail a
-- small sample can miss, so only a quarter or an eighth of the degrees of freedom are counted.
p_values as (
    select
        *,
        if(jointly, controls, 1) as tested,
        if(jointly, 4, 8) as caution,
        if(controls = 0, null, controls / tested * incomplete_beta(
            1 / (1 + caution * t_squared / (graphs - 1)), (graphs - tested) / 2 / caution, tested / 2
        )) as p
    from scored
)

-- Of a point's control sets, show the one that fares worst.
select
    $curve, delta, control_set,
    graphs as realizations,
    controls,
    if(controls = 0, 0, t_squared) as t_squared,
    least(p * count(p) over point, if(p is null, null, 1)) as p_value,
    p_value < 1e-6 as alarm
from p_values
window point as (partition by $curve, delta)
qualify row_number() over (point order by p nulls last) = 1
order by model, n, k, gamma, curve, delta
