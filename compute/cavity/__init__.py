"""The large-n theory, by the cavity method. docs/methods.md derives it."""
