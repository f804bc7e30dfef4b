"""Statistics of a graph whose means are exactly zero, and their named sets."""
