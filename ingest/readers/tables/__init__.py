"""Networks kept as tables: the cells, their layout, and the arcs that it gives."""
