-- One row a graph and method. It joins `realizations` on the graph's key.
select * exclude (kesten_stigum) from stored_scores()
