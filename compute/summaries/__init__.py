"""One file for each group of columns. A measure is a list of them."""
