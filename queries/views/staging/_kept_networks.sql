-- One row a real network. Its id is a hash of its content, so a second copy tells nothing new.
select distinct on (id) id, structure, network, weighted, notes from stored_networks()
