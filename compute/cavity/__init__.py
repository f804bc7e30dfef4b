"""The large-n theory, by the cavity method. docs/theory.md derives it."""
