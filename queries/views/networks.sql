-- One row a real network and null model: its summary, beside the nulls' mean, z and empirical p.
-- The verdict rests on modularity λmax alone, at the level 0.05.
with own as (
    select
        kept.network, kept.id, kept.weighted, kept.notes,
        r.* exclude (node_names, node_labels, node_entries, node_ds, node_found),
        list_unique(r.node_labels) as groups,
        -- Radicchi's α: how unequal the two groups' total strengths are.
        abs(group_strengths[1] - group_strengths[2]) / list_sum(group_strengths) as alpha
    from _kept_networks as kept
    join stored_realizations() as r on r.model = 'network' and ends_with(r.curve, kept.id || '"')
),

tests as (
    select
        id, null_model, max(nulls) as nulls,
        ifnull(list(quantity order by quantity) filter (at_floor), []) as p_at_floor,
        map(list(quantity), list({null_mean: mean, null_mean_se: se, z: z, p: p})) as t
    from _null_tests
    group by id, null_model
)

select
    network, id, curve, nodes, edges, weighted, notes, null_model, ifnull(nulls, 0) as nulls,
    case
        when ifnull(nulls, 0) < 19 then 'too few nulls'
        when t['modularity_lambda'].p > 0.05 then 'no structure beyond the null'
        when participation < 0.05 then 'localised structure'
        else 'structure beyond the null'
    end as verdict,
    energy, t['energy'].null_mean as energy_null,
    t['energy'].null_mean_se as energy_null_se,
    t['energy'].z as energy_z, t['energy'].p as energy_p,
    lambda_1, t['lambda_1'].null_mean as lambda_1_null,
    t['lambda_1'].null_mean_se as lambda_1_null_se,
    t['lambda_1'].z as lambda_1_z, t['lambda_1'].p as lambda_1_p,
    lambda_2, t['lambda_2'].null_mean as lambda_2_null,
    t['lambda_2'].null_mean_se as lambda_2_null_se,
    t['lambda_2'].z as lambda_2_z, t['lambda_2'].p as lambda_2_p,
    lambda_min, t['lambda_min'].null_mean as lambda_min_null,
    t['lambda_min'].null_mean_se as lambda_min_null_se,
    t['lambda_min'].z as lambda_min_z, t['lambda_min'].p as lambda_min_p,
    lambda_2_abs, t['lambda_2_abs'].null_mean as lambda_2_abs_null,
    t['lambda_2_abs'].null_mean_se as lambda_2_abs_null_se,
    t['lambda_2_abs'].z as lambda_2_abs_z, t['lambda_2_abs'].p as lambda_2_abs_p,
    modularity_lambda, t['modularity_lambda'].null_mean as modularity_lambda_null,
    t['modularity_lambda'].null_mean_se as modularity_lambda_null_se,
    t['modularity_lambda'].z as modularity_lambda_z, t['modularity_lambda'].p as modularity_lambda_p,
    participation, t['participation'].null_mean as participation_null,
    t['participation'].null_mean_se as participation_null_se,
    t['participation'].z as participation_z, t['participation'].p as participation_p,
    clustering, t['clustering'].null_mean as clustering_null,
    t['clustering'].null_mean_se as clustering_null_se,
    t['clustering'].z as clustering_z, t['clustering'].p as clustering_p,
    p_at_floor,
    energy_method, energy_error,
    lambda_1 + lambda_min < 2e-4 * least(lambda_1, 1) as bipartite,
    bethe_hessian_groups,
    histogram is not null as bethe_hessian_exact,
    groups, alpha,
    if(least(ds_means[1], ds_means[2]) > 0, moment_ratio(ds_means, ds_mean_squares), null)
        as theory_eq7,
    ds_correlation,
    modularity_overlap as overlap
from own left join tests using (id)
order by network, id, null_model
