"""One chart to a file. Each takes a store and returns an Altair chart; its docstring is its caption."""
