"""One chart to a file: a function from a store to an Altair chart, under the file's name.

Its docstring has three paragraphs: the question, the caption, and a command that gives it data.
"""

NAMES = (
    *("drawing", "matrix", "groups", "network_spectrum", "networks"),
    *("delta_energy", "energy_slope", "residuals", "extrapolation"),
    *(
        "second_eigenvalue",
        "spectrum",
        "modularity",
        "projection",
        "correlation",
        "eigenvector",
    ),
    *("detection", "thresholds", "label_spectrum", "best_eigenvector", "statistics"),
)
