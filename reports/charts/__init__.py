"""One chart to a file, which has its query as DATA, and a function from those rows to a `Plot`.

The function has the file's name. Its docstring has three paragraphs: the question, the caption, and
a command that gives it data.
"""

NAMES = (
    *("drawing", "matrix", "groups", "network_spectrum", "networks"),
    *("delta_energy", "energy_slope", "controls", "residuals", "extrapolation"),
    *("detection", "thresholds", "second_eigenvalue", "spectrum"),
    *("modularity", "projection", "correlation", "eigenvector"),
    *("label_spectrum", "best_eigenvector", "statistics"),
)
