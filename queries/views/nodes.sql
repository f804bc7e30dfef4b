-- One row a node of a kept graph: its entry in the top modularity eigenvector, and its Δs.
-- A real network is kept, and realization 0 of each seed up to 20,000 nodes.
with listed as (
    select
        curve, model, n, k, gamma, delta, measure, seed, realization,
        generate_subscripts(node_found, 1) - 1 as node,
        unnest(node_names) as name,
        unnest(node_labels) as label,
        unnest(node_entries) as entry,
        unnest(node_ds) as ds,
        unnest(node_found) as found
    from stored_realizations()
)

select * replace (ifnull(name, node::text) as name, nullif(found, -1) as found) from listed
