-- One row a graph. Its nodes, where they were kept, are in the view `nodes`.
select * exclude (node_names, node_labels, node_entries, node_ds, node_found, summed)
from stored_realizations()
