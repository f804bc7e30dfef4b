-- One row a graph and statistic of your own. It joins `realizations` on the graph's key.
from stored_statistics()
