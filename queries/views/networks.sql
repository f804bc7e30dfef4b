-- One row a real network and null model: its summary, beside the nulls' mean, z and empirical p.
-- The verdict rests on modularity λmax at the level 0.05, or for disassortative groups on λmin.
-- Reads: _kept_networks, _null_tests, _divisions
with own as (
    select
        kept.network, kept.id, kept.weighted, kept.notes,
        r.curve, r.nodes, r.edges, energy, energy_method, energy_error, histogram,
        lambda_1, lambda_2, lambda_min, lambda_2_abs, modularity_lambda, participation, clustering,
        bethe_hessian_groups, ds_means, ds_mean_squares, ds_correlation, modularity_overlap,
        list_unique(r.node_labels) as groups,
        -- Radicchi's α: how unequal the two groups' total strengths are.
        abs(group_strengths[1] - group_strengths[2]) / list_sum(group_strengths) as alpha
    from _kept_networks as kept
    join stored_realizations() as r on is_network(r.model) and curve_setting(r.curve, 'id') = kept.id
),

tests as (
    -- For each quantity X: X_null, X_null_se, X_z and X_p.
    pivot (
        select
            id, null_model, quantity, mean, se, z, p,
            max(nulls) over same_null as nulls,
            list_sort(list(quantity) filter (at_floor) over same_null) as at_floor
        from _null_tests
        window same_null as (partition by id, null_model)
    )
    on quantity in (
        energy, lambda_1, lambda_2, lambda_min, lambda_2_abs,
        modularity_lambda, participation, clustering
    )
    using any_value(mean) as "null", any_value(se) as null_se, any_value(z) as z, any_value(p) as p
)

select
    network, id, curve, nodes, edges, weighted, notes, null_model, ifnull(nulls, 0) as nulls,
    case
        when ifnull(nulls, 0) < 19 then 'too few nulls'
        when modularity_lambda_p > 0.05 then if(
            kind != 'assortative' and log_odds > 0 and lambda_min_z < 0 and lambda_min_p / 2 <= 0.05,
            'disassortative structure',
            'no structure beyond the null'
        )
        -- With many groups, each eigenvector lies on a few of them.
        when participation < 0.05 and ifnull(largest_share, 1) > 0.8 then 'localised structure'
        else 'structure beyond the null'
    end as verdict,
    energy, columns('^energy_(null|null_se|z|p)$'),
    lambda_1, columns('^lambda_1_(null|null_se|z|p)$'),
    lambda_2, columns('^lambda_2_(null|null_se|z|p)$'),
    lambda_min, columns('^lambda_min_(null|null_se|z|p)$'),
    lambda_2_abs, columns('^lambda_2_abs_(null|null_se|z|p)$'),
    modularity_lambda, columns('^modularity_lambda_(null|null_se|z|p)$'),
    participation, columns('^participation_(null|null_se|z|p)$'),
    clustering, columns('^clustering_(null|null_se|z|p)$'),
    energy_method, energy_error,
    lambda_1 + lambda_min < 2e-4 * least(lambda_1, 1) as bipartite,
    bethe_hessian_groups,
    histogram is not null as bethe_hessian_exact,
    groups, alpha,
    if(least(ds_means[1], ds_means[2]) > 0, moment_ratio(ds_means, ds_mean_squares), null)
        as theory_eq7,
    ds_correlation,
    modularity_overlap as overlap,
    if(null_model is null, null, ifnull(at_floor, [])) as p_at_floor,
    groups_found, kind, modularity, log_odds, sure_nodes, least_share, ami, label_margins,
    two_mode, components, isolated, method, groups_asked
from own left join tests using (id)
left join (
    select * exclude (id), group_size[1] / list_sum(group_size) as largest_share from _divisions
) using (curve)
order by network, id, null_model
