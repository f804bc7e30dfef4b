"""One chart to a file: a function from a store to an Altair chart, captioned by its docstring."""
