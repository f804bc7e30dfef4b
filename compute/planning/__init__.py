"""Which rows are missing, how accurately to compute them, and what that will cost."""
