"""From a graph to its `Solution`: densely, sparsely, by random probes or on a device."""
