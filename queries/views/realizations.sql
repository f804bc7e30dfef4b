-- One row a graph.
from stored_realizations()
