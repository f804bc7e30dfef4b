-- One row a node of a kept graph: its entry in the top modularity eigenvector, and its Δs.
-- Realization 0 of each seed is kept, up to 20,000 nodes. `found` is 0, 1, or NULL if isolated.
with listed as (
    select
        curve, model, n, k, gamma, delta, measure, seed, realization,
        generate_subscripts(node_entries, 1) - 1 as node,
        unnest(node_names) as name,
        unnest(node_labels) as label,
        unnest(node_entries) as entry,
        unnest(node_ds) as ds
    from stored_realizations()
)

select
    * replace (ifnull(name, node::text) as name),
    case when entry > 0 then 0 when entry < 0 then 1 end as found
from listed
