-- One row a node of a kept graph: its group, and its entry in the top modularity eigenvector.
-- A real network is kept, and realization 0 of each seed up to 20,000 nodes.
-- Reads: _divisions
with listed as (
    select
        curve, model, n, k, gamma, delta, measure, seed, realization,
        generate_subscripts(ifnull(divided, node_found), 1) - 1 as node,
        unnest(node_names) as name,
        unnest(node_labels) as label,
        unnest(node_entries) as entry,
        unnest(node_ds) as ds,
        unnest(ifnull(divided, node_found)) as found,
        unnest(node_confidence) as confidence,
        unnest(node_found) as split
    from stored_realizations()
    left join (select curve, node_found as divided, node_confidence from _divisions) using (curve)
)

select * replace (
    ifnull(name, node::text) as name,
    nullif(found, -1) as found,
    if(found < 0, null, confidence) as confidence,
    nullif(split, -1) as split
)
from listed
