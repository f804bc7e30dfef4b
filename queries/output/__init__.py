"""A query's result as a file, a table for a paper, or words."""
