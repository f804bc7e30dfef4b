-- One row a real network, null model and quantity: the network's value against the nulls'.
-- Reads: realizations, _kept_networks
with graphs as (
    select
        curve, model, lambda_1 as scale, energy_bias,
        if(is_network(model), curve_setting(curve, 'id'), curve_setting(curve, 'structure')) as hash,
        curve_setting(curve, 'kind') as null_model,
        unnest([
            'energy', 'lambda_1', 'lambda_2', 'lambda_min', 'lambda_2_abs',
            'modularity_lambda', 'participation', 'clustering'
        ]) as quantity,
        unnest([
            energy, lambda_1, lambda_2, lambda_min, lambda_2_abs,
            modularity_lambda, participation, clustering
        ]) as value
    from realizations
    where not is_model(model)
),

pairs as (
    select
        kept.id, nulls.null_model, own.quantity, own.value as observed, nulls.value,
        -- Values this close are equal but for rounding. A tie counts against the network.
        if(own.quantity = 'energy', own.energy_bias + nulls.energy_bias, 0) as bias,
        if(own.quantity like '%lambda%', 2e-4 * least(own.scale, 1), 0) as tolerance,
        bias + tolerance + 1e-9 * abs(observed) as tie
    from _kept_networks as kept
    join graphs as own on is_network(own.model) and own.hash = kept.id
    join graphs as nulls
        on is_null_model(nulls.model) and nulls.hash = kept.structure and nulls.quantity = own.quantity
    where observed is not null and nulls.value is not null
)

select
    id, null_model, quantity,
    count(*) as nulls,
    avg(value) as mean,
    standard_error(value) as se,
    if(
        stddev_samp(value) > avg(tie - bias),
        (any_value(observed) - mean) / sqrt(var_samp(value) + avg(bias) ^ 2),
        null
    ) as z,
    (1 + count_if(value >= observed - tie)) / (1 + count(*)) as above,
    (1 + count_if(value <= observed + tie)) / (1 + count(*)) as below,
    -- Groups can only raise the top of the modularity spectrum. The others may move either way.
    if(quantity = 'modularity_lambda', above, least(2 * above, 2 * below, 1)) as p,
    -- No null is as extreme, so more of them might give a lower p.
    if(quantity = 'modularity_lambda', above, least(above, below)) < 1.5 / (1 + count(*)) as at_floor
from pairs
group by id, null_model, quantity
