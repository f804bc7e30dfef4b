"""One chart to a file, which has its query as DATA, and a function from those rows to a `Plot`.

The function has the file's name. Its docstring has three paragraphs: the question, the caption, and
a command that gives it data.
"""

PARTS = {
    "Networks": ("drawing", "matrix", "groups", "network_spectrum", "networks"),
    "The energy of random graphs": (
        *("delta_energy", "energy_slope", "controls", "residuals", "extrapolation"),
    ),
    "Finding groups in random graphs": ("detection", "thresholds"),
    "The spectrum of random graphs": (
        *("second_eigenvalue", "spectrum", "modularity", "projection", "correlation"),
        *("eigenvector", "label_spectrum", "best_eigenvector"),
    ),
    "Your own statistics": ("statistics",),
}
NAMES = {name: part for part, names in PARTS.items() for name in names}
