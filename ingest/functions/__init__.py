"""A user's own functions: found by name, known by their source, and carried to the workers."""
