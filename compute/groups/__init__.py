"""A network's own groups: how many there are, which, and how sure that is."""
